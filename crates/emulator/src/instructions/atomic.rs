//! Atomics and fences. What an atomic computes is the device crate's to say.

use crate::check::Kind;
use crate::machine::{Thread, instruction};
use crate::pause::Stop;
use crate::profile::Operation;
use crate::{At, Space};

/// What an atomic works on.
#[derive(Clone, Copy)]
pub enum Place {
    Global(usize),
    Shared(u32),
    /// Wherever a raw pointer points.
    Raw(usize),
}

/// Returns what the `place` held. If there is an `update`, it gives what the place holds then. Unless
/// the atomic `reads`, the old value is of no account.
#[track_caller]
pub unsafe fn atomic<const N: usize>(
    place: Place,
    reads: bool,
    update: Option<impl FnOnce([u8; N]) -> [u8; N]>,
) -> [u8; N] {
    let kind = match update {
        None => Kind::AtomicRead,
        Some(_) if reads => Kind::Atomic,
        Some(_) => Kind::AtomicWrite,
    };
    instruction(|thread, at| {
        let mut old = [0; N];
        let mut update = update;
        let mut apply = |bytes: &mut [u8]| {
            old.copy_from_slice(bytes);
            update.take().into_iter().for_each(|update| bytes.copy_from_slice(&update(old)));
        };
        // SAFETY: the caller's promise.
        unsafe { thread.atomic(kind, (place, N), &mut apply, at) };
        old
    })
}

#[track_caller]
pub fn block_fence() {
    instruction(|thread, _| thread.fence(false));
}

#[track_caller]
pub fn device_fence() {
    instruction(|thread, _| thread.fence(true));
}

/// The host sees nothing until the launch has ended.
pub use device_fence as system_fence;

impl Thread<'_> {
    unsafe fn atomic(
        &self,
        kind: Kind,
        (place, len): (Place, usize),
        apply: &mut dyn FnMut(&mut [u8]),
        at: At,
    ) {
        self.cluster.depends_on_order.set(true);
        match place {
            Place::Global(address) => {
                self.take_block_order();
                let operation = if kind == Kind::AtomicRead {
                    Operation::GlobalLoad
                } else {
                    Operation::GlobalAtomic
                };
                let output = self.global(operation, address, len, at);
                let (mut journal, bytes) = (self.cluster.journal.borrow_mut(), &mut [0; 8][..len]);
                let (place, sector) = journal.sector(output, address);
                self.check_output(kind, output, place, address..address + len, at);
                sector.read(address, bytes);
                apply(bytes);
                if kind.writes() {
                    sector.write(address, bytes);
                }
                self.pass_flag(kind, Space::Global, address);
            }
            Place::Shared(address) => {
                let range = self.shared((Operation::SharedAtomic, kind), address, len, at);
                apply(&mut self.block.shared.borrow_mut()[range]);
                self.pass_flag(kind, Space::Shared, address as usize);
            }
            Place::Raw(address) => {
                self.take_block_order();
                self.require_aligned(Space::Global, address, len, at);
                self.cluster.watch.iter().for_each(|watch| watch.borrow_mut().end());
                let start = std::ptr::with_exposed_provenance_mut(address);
                // SAFETY: the caller vouches for the pointer, and no other thread is running.
                apply(unsafe { std::slice::from_raw_parts_mut(start, len) });
                self.pass_flag(kind, Space::Global, address);
            }
        }
    }

    /// What comes next must see, or follow, what all earlier blocks did.
    pub(super) fn take_block_order(&self) {
        self.cluster.used_atomics.set(true);
        if !self.cluster.is_next_in_order {
            self.stop(Stop::RunAgain);
        }
    }
}
