//! Turns a panic in a kernel into a value, with its source line.

use std::cell::Cell;
use std::panic::{self, PanicHookInfo};
use std::sync::Once;

use crate::{SourceLine, machine};

/// A message, and where it came from.
type Caught = (String, Option<SourceLine>);

thread_local! {
    static CAUGHT: Cell<Option<Caught>> = const { Cell::new(None) };
}

/// Only a hook learns where a panic happened. Panics outside kernels go on to the previous hook.
pub fn install_hook() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let caught = machine::try_with_thread(|_| CAUGHT.set(Some(describe(info))));
            caught.unwrap_or_else(|| previous(info));
        }));
    });
}

/// The panic that has just unwound out of a kernel on this CPU thread.
pub fn take_caught() -> Caught {
    // With nothing caught, somebody has replaced the hook, and theirs has printed it.
    CAUGHT.take().unwrap_or_else(|| ("see the message above".into(), None))
}

fn describe(info: &PanicHookInfo) -> Caught {
    let message = info.payload_as_str().unwrap_or("(not text)").to_owned();
    (message, info.location().map(SourceLine::from))
}
