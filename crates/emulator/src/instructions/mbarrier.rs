//! Barriers in shared memory.
//!
//! A copy that signals one lands only when a thread waits there, so a read that comes too early
//! sees stale data.

use crate::check::{Kind, MOST_MBARRIERS};
use crate::machine::{Block, BulkCopy, Mbarrier, Thread, instruction};
use crate::pause::Awaited;
use crate::{At, Cause};

const BYTES: usize = 8;

impl Mbarrier {
    /// Lands copies in the order of their start, but none that belongs to a later phase.
    fn land_copies(&mut self, thread: &Thread, parity: u32) {
        while self.parity == parity && !self.copies.is_empty() {
            let BulkCopy { starter, to, bytes } = self.copies.remove(0);
            thread.block.shared.borrow_mut()[to.clone()].copy_from_slice(&bytes);
            thread.land_on((self.number, &mut self.gathering), starter, to);
            self.bytes_due -= bytes.len() as i64;
            self.end_phase_if_done();
            thread.cluster.note_progress();
        }
    }

    fn tell(&mut self, thread: &Thread) {
        thread.check(|_| {
            let before = thread.clock.take();
            let after = match self.last_join.take() {
                Some((same, after)) if same.is_same(&before) => after,
                _ => before.joined(&self.gathered),
            };
            let agent = thread.cluster.agent_of_mbarrier(self.number);
            thread.holds_a_stage.update(|holds| holds || after.is_ahead_of(&before, agent));
            thread.clock.replace(after.clone());
            self.last_join = Some((before, after));
        });
    }
}

#[track_caller]
pub unsafe fn mbarrier_init(barrier: u32, arrivals: u32) {
    instruction(|thread, at| {
        thread.check_shared(Kind::Write, thread.block, thread.shared_range(barrier, BYTES, at), at);
        let count = |block: &Block| block.mbarriers.0.borrow().len();
        let fresh = u8::try_from(thread.cluster.blocks.iter().map(count).sum::<usize>() + 1);
        let old = thread.block.mbarriers.0.borrow().get(&barrier).map(|old| old.number);
        let number = old.unwrap_or(fresh.unwrap_or(MOST_MBARRIERS).min(MOST_MBARRIERS));
        let new = Mbarrier { number, arrivals, arrivals_due: arrivals, ..Mbarrier::default() };
        thread.block.mbarriers.0.borrow_mut().insert(barrier, new);
    });
}

#[track_caller]
pub unsafe fn mbarrier_arrive(barrier: u32) {
    instruction(|thread, at| thread.arrive(thread.block, barrier, 0, at));
}

#[track_caller]
pub unsafe fn mbarrier_arrive_expecting(barrier: u32, bytes: u32) {
    instruction(|thread, at| thread.arrive(thread.block, barrier, bytes, at));
}

#[track_caller]
pub unsafe fn mbarrier_arrive_in_block(barrier: u32, rank: u32) {
    instruction(|thread, at| {
        let peer = thread.peer(rank, at);
        thread.arrive(peer, barrier, 0, at);
        thread.note_visit(peer, at);
    });
}

#[track_caller]
pub unsafe fn mbarrier_wait(barrier: u32, parity: u32) {
    instruction(|thread, at| {
        thread.use_mbarrier(thread.block, barrier, at, |_| ());
        let has_ended = |state: &mut Mbarrier| {
            state.land_copies(thread, parity);
            let has_ended = state.parity != parity;
            has_ended.then(|| state.tell(thread)).is_some()
        };
        while !thread.block.mbarriers.0.borrow_mut().get_mut(&barrier).is_some_and(has_ended) {
            thread.pause(Awaited::Mbarrier(barrier), at);
        }
        thread.cluster.note_progress();
    });
}

impl<'a> Thread<'a> {
    /// Starts a copy into `block`, which counts towards its `barrier`.
    pub(super) fn start_bulk_copy(&self, block: &Block, copy: BulkCopy, barrier: u32, at: At) {
        self.check_shared(Kind::BulkCopy, block, copy.to.clone(), at);
        self.use_mbarrier(block, barrier, at, |state| state.copies.push(copy));
        self.cluster.note_progress();
    }

    /// A block of the cluster, which must not have ended.
    pub(super) fn peer(&self, rank: u32, at: At) -> &'a Block {
        match self.cluster.blocks.get(rank as usize) {
            None => self.fail(Cause::Illegal("a block outside the cluster"), at),
            Some(block) if block.ended_threads.get() == self.cluster.threads_per_block => {
                self.fail(Cause::PeerMayHaveEnded, at)
            }
            Some(block) => block,
        }
    }

    fn arrive(&self, block: &Block, barrier: u32, bytes: u32, at: At) {
        self.holds_a_stage.set(false);
        let counted = self.use_mbarrier(block, barrier, at, |state| {
            state.arrivals_due = state.arrivals_due.checked_sub(1)?;
            state.bytes_due += i64::from(bytes);
            self.release(&mut state.gathering);
            state.end_phase_if_done();
            Some(())
        });
        if counted.is_none() {
            self.fail(Cause::Illegal("more arrivals than the barrier's phase takes"), at);
        }
        self.cluster.note_progress();
    }

    /// A use races with the barrier's setting up, unless another barrier came in between.
    fn use_mbarrier<R>(
        &self,
        block: &Block,
        barrier: u32,
        at: At,
        action: impl FnOnce(&mut Mbarrier) -> R,
    ) -> R {
        let range = self.shared_range(barrier, BYTES, at);
        if !block.mbarriers.0.borrow().contains_key(&barrier) {
            self.fail(Cause::Illegal("an mbarrier that has not been set up"), at);
        }
        self.check_shared(Kind::AtomicRead, block, range, at);
        action(block.mbarriers.0.borrow_mut().entry(barrier).or_default())
    }
}
