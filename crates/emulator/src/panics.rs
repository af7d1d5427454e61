//! Turns a panic in a kernel into a value, with its source line.

use std::cell::Cell;
use std::panic::{self, PanicHookInfo};
use std::sync::Once;

use crate::{Cause, SourceLine, machine};

thread_local! {
    static CAUGHT: Cell<Option<(Cause, SourceLine)>> = const { Cell::new(None) };
}

/// Only a hook learns where a panic happened. Panics outside kernels go on to the previous hook.
pub fn install_hook() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if machine::in_kernel() { CAUGHT.set(Some(describe(info))) } else { previous(info) }
        }));
    });
}

/// The panic that has just unwound out of a kernel on this CPU thread.
pub fn take_caught() -> (Cause, SourceLine) {
    let hook_replaced = || (Cause::Panic("see the message above".into()), unknown_line());
    CAUGHT.take().unwrap_or_else(hook_replaced)
}

fn describe(info: &PanicHookInfo) -> (Cause, SourceLine) {
    let message = info.payload_as_str().unwrap_or("(not text)").to_owned();
    (Cause::Panic(message), info.location().map_or_else(unknown_line, SourceLine::from))
}

fn unknown_line() -> SourceLine {
    SourceLine { file: "an unknown file".into(), line: 0 }
}
