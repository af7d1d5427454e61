//! Barriers in shared memory, and the bulk copies that signal them.
//!
//! A copy lands only when a thread waits for its barrier, so a kernel that reads too early sees
//! stale data on every run.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::panic::Location;

use super::read_global;
use crate::Cause;
use crate::machine::{Block, Thread, with_thread};

/// A block's barriers, by address.
#[derive(Default)]
pub(crate) struct Mbarriers(RefCell<HashMap<u32, Mbarrier>>);

struct Mbarrier {
    arrivals: u32,
    arrivals_due: u32,
    /// Negative while a copy from another block has come before its announcement.
    bytes_due: i64,
    parity: u32,
    copies: Vec<Copy>,
}

struct Copy {
    to: Range<usize>,
    from: usize,
}

impl Mbarrier {
    fn end_phase_if_done(&mut self) {
        if self.arrivals_due == 0 && self.bytes_due == 0 {
            self.arrivals_due = self.arrivals;
            self.parity ^= 1;
        }
    }
}

pub unsafe fn mbarrier_init(barrier: u32, arrivals: u32) {
    let new =
        Mbarrier { arrivals, arrivals_due: arrivals, bytes_due: 0, parity: 0, copies: Vec::new() };
    with_thread(|thread| thread.block.mbarriers.0.borrow_mut().insert(barrier, new));
}

#[track_caller]
pub unsafe fn mbarrier_arrive(barrier: u32) {
    let at = Location::caller();
    with_thread(|thread| arrive(thread, thread.block, barrier, 0, at));
}

#[track_caller]
pub unsafe fn mbarrier_arrive_expecting(barrier: u32, bytes: u32) {
    let at = Location::caller();
    with_thread(|thread| arrive(thread, thread.block, barrier, bytes, at));
}

#[track_caller]
pub unsafe fn mbarrier_arrive_in_block(barrier: u32, rank: u32) {
    let at = Location::caller();
    with_thread(|thread| arrive(thread, peer(thread, rank, at), barrier, 0, at));
}

#[track_caller]
pub unsafe fn mbarrier_wait(barrier: u32, parity: u32) {
    let at = Location::caller();
    with_thread(|thread| {
        let has_ended = |state: &mut Mbarrier| {
            for Copy { to, from } in std::mem::take(&mut state.copies) {
                state.bytes_due -= to.len() as i64;
                // SAFETY: the thread that started the copy vouched for its source.
                unsafe { read_global(from, &mut thread.block.shared.borrow_mut()[to]) };
                state.end_phase_if_done();
                thread.cluster.note_progress();
            }
            state.parity != parity
        };
        while !update(thread, thread.block, barrier, at, has_ended) {
            thread.pause(Cause::Deadlock, at);
        }
    });
}

#[track_caller]
pub unsafe fn bulk_copy(to: u32, from: usize, bytes: u32, barrier: u32) {
    let at = Location::caller();
    with_thread(|thread| start_copy(thread, thread.block, (to, from, bytes), barrier, at));
}

#[track_caller]
pub unsafe fn bulk_copy_multicast(to: u32, from: usize, bytes: u32, barrier: u32, blocks: u16) {
    let at = Location::caller();
    with_thread(|thread| {
        for rank in (0..u16::BITS).filter(|rank| blocks >> rank & 1 == 1) {
            start_copy(thread, peer(thread, rank, at), (to, from, bytes), barrier, at);
        }
    });
}

type At = &'static Location<'static>;

fn start_copy(thread: &Thread, block: &Block, copy: (u32, usize, u32), barrier: u32, at: At) {
    let (to, from, bytes) = copy;
    if !from.is_multiple_of(16) || !bytes.is_multiple_of(16) {
        thread.fail(Cause::Illegal("a bulk copy that is not aligned to 16 bytes"), at);
    }
    let to = thread.shared_range(to, bytes as usize, at);
    update(thread, block, barrier, at, |state| state.copies.push(Copy { to, from }));
    thread.cluster.note_progress();
}

fn arrive(thread: &Thread, block: &Block, barrier: u32, bytes: u32, at: At) {
    let counted = update(thread, block, barrier, at, |state| {
        state.arrivals_due = state.arrivals_due.checked_sub(1)?;
        state.bytes_due += i64::from(bytes);
        state.end_phase_if_done();
        Some(())
    });
    if counted.is_none() {
        thread.fail(Cause::Illegal("more arrivals than the barrier's phase takes"), at);
    }
    thread.cluster.note_progress();
}

fn peer<'a>(thread: &Thread<'a>, rank: u32, at: At) -> &'a Block {
    let block = thread.cluster.blocks.get(rank as usize);
    block.unwrap_or_else(|| thread.fail(Cause::Illegal("a block outside the cluster"), at))
}

fn update<R>(
    thread: &Thread,
    block: &Block,
    barrier: u32,
    at: At,
    action: impl FnOnce(&mut Mbarrier) -> R,
) -> R {
    let result = block.mbarriers.0.borrow_mut().get_mut(&barrier).map(action);
    result.unwrap_or_else(|| thread.fail(Cause::Illegal("an mbarrier that was never set up"), at))
}
