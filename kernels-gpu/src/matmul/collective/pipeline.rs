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
//!
//! Where the data must be worked on before the tensor cores can have it, whole warpgroups produce,
//! and each of their threads arrives at `full` when it is done.

use warpsmith_device::hopper::mbarrier::{Barrier, Barriers};
use warpsmith_device::hopper::wgmma::{self, Octet};
use warpsmith_device::hopper::{cluster, warpgroup};
use warpsmith_device::prelude::*;

use super::tile_shape::{BM, BN, CLUSTER, CONSUMERS};

/// An SM has 512 registers for each thread of a warpgroup. The producer needs next to none.
const PRODUCER_REGISTERS: u32 = 40;
const CONSUMER_REGISTERS: u32 = 232;
/// The same two, where each consumer has a warpgroup that produces: with two consumers to a block,
const TWO_PAIRS: (u32, u32) = (80, 176);
/// and with one, and two blocks to an SM.
const ONE_PAIR: (u32, u32) = (104, 152);

/// A stage has this much of each row of A and column of B.
pub const OCTETS_PER_LINE: usize = 8;
/// As many as fit in shared memory.
const STAGES: usize = 4;
/// All that a stage can hold.
pub const STAGE_OCTETS: usize = (BM + BN) * OCTETS_PER_LINE;

/// The octets of all of them.
const OCTETS: usize = STAGES * STAGE_OCTETS;

/// The stages, each a slab of A and then a slab of B.
pub type Stages = SharedArray<Octet, OCTETS>;
/// A barrier for each stage.
pub type StageBarriers = Barriers<STAGES>;

/// Where one stage's slabs start.
#[derive(Clone, Copy)]
pub struct Stage<const LEN: usize = OCTETS> {
    /// All the stages.
    pub array: SharedArray<Octet, LEN>,
    /// The index of the slab of A.
    pub a: u32,
    /// The index of the slab of B.
    pub b: u32,
    /// Which of them it is.
    pub index: u32,
}

impl<const LEN: usize> Stage<LEN> {
    #[inline(always)]
    fn barrier<const COUNT: usize>(self, barriers: Barriers<COUNT>) -> Barrier {
        // SAFETY: the pipeline keeps the index in range, and has initialised the barriers.
        unsafe { barriers.at(self.index) }
    }
}

/// The shared memory of a pipeline: its stages, and their `full` and `empty` barriers.
pub type Memory<const COUNT: usize, const LEN: usize> =
    (SharedArray<Octet, LEN>, Barriers<COUNT>, Barriers<COUNT>);

/// One thread's state of a pipeline of `COUNT` stages, with `LEN` octets in all, in clusters of so many `BLOCKS`.
#[derive(Clone)]
pub struct Pipeline<
    const COUNT: usize = STAGES,
    const LEN: usize = OCTETS,
    const BLOCKS: u32 = CLUSTER,
> {
    stages: SharedArray<Octet, LEN>,
    full: Barriers<COUNT>,
    empty: Barriers<COUNT>,
    stage: u32,
    /// The parity of the laps done, which is that of the barriers' phase.
    phase: u32,
}

impl<const COUNT: usize, const LEN: usize> Pipeline<COUNT, LEN, CLUSTER> {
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
        memory: Memory<COUNT, LEN>,
        produce: impl FnOnce(&mut Self),
        consume: impl FnOnce(&mut Self, u32),
    ) {
        // SAFETY: one thread initialises, and no block uses a barrier before the cluster has met.
        // Each role is played by whole warpgroups.
        unsafe {
            let mut pipeline = Self::new(memory, 1, CONSUMERS);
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
    pub unsafe fn producer_acquire(&mut self, octets: usize) -> (Stage<LEN>, Barrier) {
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
        for _ in 0..COUNT {
            self.wait_until_empty();
            self.advance();
        }
    }
}

/// A pipeline whose producers are whole warpgroups.
impl<const COUNT: usize, const LEN: usize> Pipeline<COUNT, LEN, 1> {
    /// Like [`run`](Pipeline::run), for a block of so many `consumers` and as many producers. `produce`
    /// gets its number among those.
    ///
    /// # Safety
    /// Every thread of the block calls it, once. `produce` must claim and commit as many stages as
    /// `consume` waits for and releases.
    #[inline(always)]
    pub unsafe fn run_in_pairs(
        memory: Memory<COUNT, LEN>,
        consumers: u32,
        produce: impl FnOnce(&mut Self, u32),
        consume: impl FnOnce(&mut Self, u32),
    ) {
        // SAFETY: as in `run`.
        unsafe {
            let mut pipeline = Self::new(memory, consumers * warpgroup::THREADS, consumers);
            thread::sync_threads();
            let group = warpgroup::index();
            if group < consumers {
                if consumers > 1 {
                    warpgroup::claim_registers::<{ TWO_PAIRS.1 }>();
                } else {
                    warpgroup::claim_registers::<{ ONE_PAIR.1 }>();
                }
                consume(&mut pipeline, group * wgmma::M as u32);
            } else {
                if consumers > 1 {
                    warpgroup::release_registers::<{ TWO_PAIRS.0 }>();
                } else {
                    warpgroup::release_registers::<{ ONE_PAIR.0 }>();
                }
                produce(&mut pipeline, group - consumers);
            }
        }
    }

    /// Waits for an empty stage. A clone of the pipeline can do this some stages ahead.
    #[inline(always)]
    pub fn producer_claim(&mut self) -> Stage<LEN> {
        let stage = self.current();
        self.wait_until_empty();
        self.advance();
        stage
    }

    /// Lets `finish` work on the next stage that has been claimed, and hands it to the consumers.
    ///
    /// # Safety
    /// For each thread of the producer, once for each stage.
    #[inline(always)]
    pub unsafe fn producer_commit(&mut self, finish: impl FnOnce(Stage<LEN>)) {
        let stage = self.current();
        finish(stage);
        wgmma::publish_stores();
        // SAFETY: the caller's promise.
        unsafe { stage.barrier(self.full).arrive() };
        self.advance();
    }
}

impl<const COUNT: usize, const LEN: usize, const BLOCKS: u32> Pipeline<COUNT, LEN, BLOCKS> {
    /// # Safety
    /// For every thread of a block, which must meet at a barrier before it uses the result.
    #[inline(always)]
    unsafe fn new(
        (stages, full, empty): Memory<COUNT, LEN>,
        producers: u32,
        consumers: u32,
    ) -> Self {
        if thread::thread_idx_x() == 0 {
            // Each of a consumer's threads arrives, and one of each warp for its twin in every other block.
            let warps = consumers * warpgroup::THREADS / warp::LANES;
            // SAFETY: the caller's promise.
            unsafe {
                full.init(producers);
                empty.init(warps * (warp::LANES + BLOCKS - 1));
            }
        }
        Self { stages, full, empty, stage: 0, phase: 0 }
    }

    /// Waits for the next stage to fill.
    #[inline(always)]
    pub fn consumer_wait(&mut self) -> Stage<LEN> {
        let stage = self.wait_until_full();
        self.advance();
        stage
    }

    #[inline(always)]
    pub(crate) fn wait_until_full(&self) -> Stage<LEN> {
        let stage = self.current();
        stage.barrier(self.full).wait(self.phase);
        stage
    }

    /// Hands a stage back to the producers.
    ///
    /// # Safety
    /// For a whole consumer warp, once for each stage, when its products have been waited for.
    #[inline(always)]
    pub unsafe fn consumer_release(&self, stage: Stage<LEN>) {
        let (lane, empty) = (warp::lane_id(), stage.barrier(self.empty));
        // SAFETY: each block expects these arrivals, and waits for them in `producer_tail`.
        unsafe {
            empty.arrive();
            if BLOCKS > 1 {
                // The way to another block is slow, so one lane speaks for all, once all are here.
                warp::sync_warp();
                if lane < BLOCKS && lane != thread::block_idx_x() % BLOCKS {
                    empty.arrive_in_block(lane);
                }
            }
        }
    }

    /// On the first lap this waits for "the phase before the first", which counts as ended.
    #[inline(always)]
    fn wait_until_empty(&self) {
        self.current().barrier(self.empty).wait(self.phase ^ 1);
    }

    #[inline(always)]
    fn current(&self) -> Stage<LEN> {
        let a = self.stage * (LEN / COUNT) as u32;
        Stage { array: self.stages, a, b: a + (BM * OCTETS_PER_LINE) as u32, index: self.stage }
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.stage += 1;
        if self.stage == COUNT as u32 {
            (self.stage, self.phase) = (0, self.phase ^ 1);
        }
    }
}
