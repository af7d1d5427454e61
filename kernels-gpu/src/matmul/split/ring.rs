//! The conveyor between the thread that loads and the warps that multiply.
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
use warpsmith_device::hopper::wgmma::{Octet, Operand};
use warpsmith_device::hopper::{cluster, copy};
use warpsmith_device::prelude::*;

use super::planes::{ColPlanes, RowPlanes};
use super::tiles::CLUSTER;

/// As many as fit in shared memory.
const STAGES: usize = 4;
const STAGE_OCTETS: usize = RowPlanes::SLAB + ColPlanes::SLAB;
const SHARE_OF_B: usize = ColPlanes::SLAB / CLUSTER as usize;

/// Each of a warp's threads arrives, and one for its twin in every other block.
const ARRIVALS_PER_WARP: u32 = 32 + (CLUSTER - 1);

/// The stages, each a slab of A and then a slab of B.
pub type Stages = SharedArray<Octet, { STAGES * STAGE_OCTETS }>;
/// A barrier for each stage.
pub type StageBarriers = Barriers<STAGES>;

/// One thread's place on the ring.
pub struct Ring {
    stages: Stages,
    full: StageBarriers,
    empty: StageBarriers,
    stage: u32,
    /// The parity of the laps done, which is that of the barriers' phase.
    lap: u32,
}

impl Ring {
    /// Sets up the barriers, for blocks with so many `consumer_warps`.
    ///
    /// # Safety
    /// Every thread of the cluster calls it, once. In each block one thread then acts as the
    /// producer and that many whole warps as consumers, all for the same number of steps.
    #[inline(always)]
    pub unsafe fn new(
        stages: Stages,
        full: StageBarriers,
        empty: StageBarriers,
        consumer_warps: u32,
    ) -> Self {
        // SAFETY: one thread initialises, and no block uses a barrier before the cluster has met.
        unsafe {
            if thread::thread_idx_x() == 0 {
                full.init(1);
                empty.init(consumer_warps * ARRIVALS_PER_WARP);
            }
            cluster::sync();
        }
        Self { stages, full, empty, stage: 0, lap: 0 }
    }

    /// Waits for an empty stage, and starts to fill it with the slabs at `a[from_a]`, `b[from_b]`.
    ///
    /// # Safety
    /// For the producer. Both slabs must be in bounds, and B's the same throughout the cluster.
    #[inline(always)]
    pub unsafe fn fill(
        &mut self,
        (a, from_a): (Vector<Octet>, usize),
        (b, from_b): (Vector<Octet>, usize),
    ) {
        let share = thread::block_idx_x() % CLUSTER * SHARE_OF_B as u32;
        let (to_a, to_b) = (self.start_of_a(), self.start_of_b() + share);
        let from_b = from_b + share as usize;
        let (stages, full) = (self.stages, self.barrier(self.full));
        self.wait_until_empty();
        // SAFETY: every consumer in the cluster has let go of the stage, and none looks at it again
        // until `full` has counted all its bytes. The other blocks are running: see `drain`.
        unsafe {
            full.arrive_expecting((STAGE_OCTETS * size_of::<Octet>()) as u32);
            copy::to_shared((stages, to_a), (a, from_a..from_a + RowPlanes::SLAB), full);
            copy::to_cluster((stages, to_b), (b, from_b..from_b + SHARE_OF_B), full, CLUSTER);
        }
        self.advance();
    }

    /// The producer's last act. It keeps the block alive while others may still signal it.
    #[inline(always)]
    pub fn drain(mut self) {
        for _ in 0..STAGES {
            self.wait_until_empty();
            self.advance();
        }
    }

    /// Waits for the next stage to fill, and returns its slabs of A and B.
    #[inline(always)]
    pub fn acquire(&self) -> (Operand, Operand) {
        self.barrier(self.full).wait(self.lap);
        let a = Operand::new(self.stages, self.start_of_a(), RowPlanes::TILE as u32);
        (a, Operand::new(self.stages, self.start_of_b(), ColPlanes::TILE as u32))
    }

    /// Hands the acquired stage back to the producers.
    ///
    /// # Safety
    /// For a whole consumer warp, once for each stage, when its products have been waited for.
    #[inline(always)]
    pub unsafe fn release(&mut self) {
        let (lane, empty) = (thread::thread_idx_x() % 32, self.barrier(self.empty));
        // SAFETY: each block expects these arrivals, and waits for them in `drain`.
        unsafe {
            empty.arrive();
            // The way to another block is slow, so one lane speaks for all, once all are here.
            warp::sync_warp();
            if lane < CLUSTER && lane != thread::block_idx_x() % CLUSTER {
                empty.arrive_in_block(lane);
            }
        }
        self.advance();
    }

    /// On the first lap this waits for "the phase before the first", which counts as ended.
    #[inline(always)]
    fn wait_until_empty(&self) {
        self.barrier(self.empty).wait(self.lap ^ 1);
    }

    #[inline(always)]
    fn barrier(&self, barriers: StageBarriers) -> Barrier {
        // SAFETY: `advance` keeps the stage in range, and `new` initialised the barriers.
        unsafe { barriers.at(self.stage) }
    }

    #[inline(always)]
    fn start_of_a(&self) -> u32 {
        self.stage * STAGE_OCTETS as u32
    }

    #[inline(always)]
    fn start_of_b(&self) -> u32 {
        self.start_of_a() + RowPlanes::SLAB as u32
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.stage += 1;
        if self.stage == STAGES as u32 {
            (self.stage, self.lap) = (0, self.lap ^ 1);
        }
    }
}
