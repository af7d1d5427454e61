//! A block's shared memory goes when the block ends, so the end must come after every visit by
//! another block of the cluster, and not merely happen to.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Gathering;
use crate::machine::{Block, Thread};
use crate::schedule::Stop;
use crate::{At, Cause};

#[derive(Default)]
pub struct Visits {
    /// The time and the line of each visitor's last.
    last: RefCell<FxHashMap<usize, (u32, At)>>,
    /// What the threads that have ended knew between them.
    known_at_the_end: RefCell<Gathering>,
}

impl Thread<'_> {
    /// Notes that it has just arrived at an mbarrier of `block`.
    pub fn note_visit(&self, block: &Block, at: At) {
        if block.rank != self.block.rank {
            self.check(|_| {
                _ = block.visits.last.borrow_mut().insert(self.id, (self.last_barrier.get(), at))
            });
        }
    }

    /// The thread's last act.
    pub fn check_visits(&self) {
        let (cluster, Visits { last, known_at_the_end }) = (self.cluster, &self.block.visits);
        if cluster.blocks.len() == 1 {
            return;
        }
        known_at_the_end.borrow_mut().merge(&self.clock.borrow());
        if self.block.ended_threads.get() < cluster.threads_per_block {
            return;
        }
        let known = known_at_the_end.take().clock();
        let unknown =
            last.take().into_iter().filter(|&(visitor, (time, _))| !known.covers(visitor, time));
        if let Some((visitor, (_, at))) = unknown.min() {
            let finding = cluster.finding(Cause::PeerMayHaveEnded).with(cluster.witness(
                "in",
                visitor,
                Some(at),
            ));
            self.stop(Stop::Fault(finding.into()));
        }
    }
}
