//! Checks that a block outlives the visits of its cluster's other blocks.

use crate::check::Visits;
use crate::machine::{Block, Thread};
use crate::pause::Stop;
use crate::{At, Cause};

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
