//! The pipeline from the thread that loads, the *producer*, to the warps that multiply, the
//! *consumers*. Giving warps such roles is called *warp specialisation*.
//!
//! Shared memory holds a few *stages*, each with one step of A and of B. Both sides go round them
//! in the same order, and two barriers on each stage keep either from overtaking the other:
//!
//! ```text
//!   producer:  wait(empty) -> start the copies ...... they land: `full` ends its phase
//!   consumer:  wait(full)  -> multiply -> arrive .... all have:  `empty` ends its phase
//! ```
//!
//! The blocks of a cluster need the same slab of B. Each fetches its share for all of them, so a
//! stage is empty only when the consumers of every block are done with it.

use warpsmith_device::hopper::mbarrier::{Barrier, Barriers};
use warpsmith_device::hopper::wgmma::{self, Octet};
use warpsmith_device::hopper::{cluster, warpgroup};
use warpsmith_device::prelude::*;

use super::tile_shape::{BM, BN, CLUSTER, CONSUMERS};

/// An SM has 512 registers for each thread of a warpgroup. The producer needs next to none.
const PRODUCER_REGISTERS: u32 = 40;
const CONSUMER_REGISTERS: u32 = 232;

/// A stage has this much of each row of A and column of B.
pub const OCTETS_PER_LINE: usize = 8;
/// As many as fit in shared memory.
const STAGES: usize = 4;
/// All that a stage can hold.
pub const STAGE_OCTETS: usize = (BM + BN) * OCTETS_PER_LINE;

/// Each of a consumer's threads arrives, and one of each warp for its twin in every other block.
const ARRIVALS: u32 = CONSUMERS * warpgroup::THREADS / warp::LANES * (warp::LANES + CLUSTER - 1);

/// The stages, each a slab of A and then a slab of B.
pub type Stages = SharedArray<Octet, { STAGES * STAGE_OCTETS }>;
/// A barrier for each stage.
pub type StageBarriers = Barriers<STAGES>;

/// Where one stage's slabs start.
#[derive(Clone, Copy)]
pub struct Stage {
    /// All the stages.
    pub array: Stages,
    /// The index of the slab of A.
    pub a: u32,
    /// The index of the slab of B.
    pub b: u32,
    index: u32,
}

impl Stage {
    #[inline(always)]
    fn barrier(self, barriers: StageBarriers) -> Barrier {
        // SAFETY: the pipeline keeps the index in range, and has initialised the barriers.
        unsafe { barriers.at(self.index) }
    }
}

/// One thread's state of the pipeline.
pub struct Pipeline {
    stages: Stages,
    full: StageBarriers,
    empty: StageBarriers,
    stage: u32,
    /// The parity of the laps done, which is that of the barriers' phase.
    phase: u32,
}

impl Pipeline {
    /// Sets up the pipeline and gives each thread its role: `produce` for one, and `consume` for
    /// the consumers, with the first of their rows in a tile.
    ///
    /// Nothing in the kernel may be able to panic: one call to the panic handler would stop ptxas
    /// from moving registers between the warpgroups.
    ///
    /// # Safety
    /// Every thread of a cluster of [`BLOCK`](super::tile_shape::BLOCK)s calls it, once. In all of
    /// them, `produce` must acquire as many stages as `consume` waits for and releases.
    #[inline(always)]
    pub unsafe fn run(
        (stages, full, empty): (Stages, StageBarriers, StageBarriers),
        produce: impl FnOnce(&mut Self),
        consume: impl FnOnce(&mut Self, u32),
    ) {
        let mut pipeline = Self { stages, full, empty, stage: 0, phase: 0 };
        // SAFETY: one thread initialises, and no block uses a barrier before the cluster has met.
        // Each role is played by whole warpgroups.
        unsafe {
            if thread::thread_idx_x() == 0 {
                full.init(1);
                empty.init(ARRIVALS);
            }
            cluster::sync();
            let group = warpgroup::index();
            if group < CONSUMERS {
                warpgroup::claim_registers::<CONSUMER_REGISTERS>();
                consume(&mut pipeline, group * wgmma::M as u32);
            } else {
                warpgroup::release_registers::<PRODUCER_REGISTERS>();
                if thread::thread_idx_x() == CONSUMERS * warpgroup::THREADS {
                    produce(&mut pipeline);
                    pipeline.producer_tail();
                }
            }
        }
    }

    /// Waits for an empty stage, and returns it with the barrier that its copies are to signal.
    /// No consumer in the cluster looks at it until they have, and the other blocks are running.
    ///
    /// # Safety
    /// For the producer. With those of the other blocks, it must then copy so many `octets`.
    #[inline(always)]
    pub unsafe fn producer_acquire(&mut self, octets: usize) -> (Stage, Barrier) {
        let stage = self.current();
        let full = stage.barrier(self.full);
        self.wait_until_empty();
        // SAFETY: this is the one arrival of the phase.
        unsafe { full.arrive_expecting((octets * size_of::<Octet>()) as u32) };
        self.advance();
        (stage, full)
    }

    /// The producer's last act. It keeps the block alive while others may still signal it.
    #[inline(always)]
    fn producer_tail(mut self) {
        for _ in 0..STAGES {
            self.wait_until_empty();
            self.advance();
        }
    }

    /// Waits for the next stage to fill.
    #[inline(always)]
    pub fn consumer_wait(&mut self) -> Stage {
        let stage = self.wait_until_full();
        self.advance();
        stage
    }

    #[inline(always)]
    pub(crate) fn wait_until_full(&self) -> Stage {
        let stage = self.current();
        stage.barrier(self.full).wait(self.phase);
        stage
    }

    /// Hands a stage back to the producers.
    ///
    /// # Safety
    /// For a whole consumer warp, once for each stage, when its products have been waited for.
    #[inline(always)]
    pub unsafe fn consumer_release(&self, stage: Stage) {
        let (lane, empty) = (warp::lane_id(), stage.barrier(self.empty));
        // SAFETY: each block expects these arrivals, and waits for them in `producer_tail`.
        unsafe {
            empty.arrive();
            // The way to another block is slow, so one lane speaks for all, once all are here.
            warp::sync_warp();
            if lane < CLUSTER && lane != thread::block_idx_x() % CLUSTER {
                empty.arrive_in_block(lane);
            }
        }
    }

    /// On the first lap this waits for "the phase before the first", which counts as ended.
    #[inline(always)]
    fn wait_until_empty(&self) {
        self.current().barrier(self.empty).wait(self.phase ^ 1);
    }

    #[inline(always)]
    fn current(&self) -> Stage {
        let a = self.stage * STAGE_OCTETS as u32;
        Stage { array: self.stages, a, b: a + (BM * OCTETS_PER_LINE) as u32, index: self.stage }
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.stage += 1;
        if self.stage == STAGES as u32 {
            (self.stage, self.phase) = (0, self.phase ^ 1);
        }
    }
}
