//! Runs a cluster again with its threads in the opposite order. With no atomics, only a race can make
//! that change the result.

use crate::journal::Journal;
use crate::{Argument, Element, Launch, Role, Space};

/// The contents of the `*mut` arguments at one time.
pub struct Snapshot<'a>(Vec<(&'a Argument, Vec<u8>)>);

impl<'a> Snapshot<'a> {
    pub fn take(launch: &'a Launch) -> Self {
        let outputs = launch.arguments.iter().filter(|it| it.role == Role::UnseenOutput);
        Self(outputs.map(|output| (output, output.contents().to_vec())).collect())
    }

    /// # Safety
    /// No thread of the launch may be running.
    unsafe fn restore(&self) {
        // SAFETY: the caller's promise.
        self.0.iter().for_each(|(output, bytes)| unsafe { output.overwrite(bytes) });
    }

    /// The first address at which memory now differs from it.
    fn difference(&self) -> Option<usize> {
        self.0.iter().find_map(|(output, bytes)| {
            let offset = output.contents().iter().zip(bytes).position(|(a, b)| a != b)?;
            Some(output.variable.start + offset)
        })
    }
}

/// An element that a cluster, which has just left this `journal`, stores otherwise if it `runs_backwards`
/// from the memory `before` it.
///
/// # Safety
/// No other cluster that has a `*mut` argument may be running.
pub unsafe fn element_that_changes(
    (launch, journal): (&Launch, &Journal),
    before: &Snapshot,
    runs_backwards: impl FnOnce() -> Journal,
) -> Option<Element> {
    let after = Snapshot::take(launch);
    // SAFETY: the caller's promise.
    unsafe {
        before.restore();
        let address = runs_backwards().first_other_store(journal).or(after.difference());
        after.restore();
        address.map(|address| launch.element(Space::Global, address))
    }
}
