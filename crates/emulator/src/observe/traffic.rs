//! Shows a thread's work to the [`Recorder`].

use crate::machine::Thread;
use crate::profile::{Counts, Lane, Operation, Recorder};
use crate::{At, Variable, WARP_SIZE};

impl Thread<'_> {
    pub fn as_lane(&self) -> Lane {
        let warps_per_block = self.cluster.threads_per_block.div_ceil(WARP_SIZE);
        let warp = self.block.rank * warps_per_block + self.rank / WARP_SIZE;
        Lane { warp, lane: self.lane(), rendezvous_passed: self.rendezvous_passed.get() }
    }

    /// Does nothing unless traffic is being counted.
    #[inline(always)]
    pub fn record(&self, action: impl FnOnce(&mut Recorder)) {
        if let Some(recorder) = &self.cluster.recorder {
            action(&mut recorder.borrow_mut());
        }
    }

    #[inline]
    pub fn record_flops(&self, operation: Operation, flops: u64, at: At) {
        self.record(|recorder| {
            recorder.add(operation, None, Counts { flops, ..Counts::default() }, at)
        });
    }

    pub fn record_bulk_copy(&self, from: &Variable, bytes: usize, at: At) {
        let (bytes_used, bytes_moved) = (bytes as u64, bytes as u64);
        let counts = Counts { bytes_used, bytes_moved, ..Counts::default() };
        self.record(|recorder| recorder.add(Operation::BulkCopy, Some(from), counts, at));
    }
}
