//! The pieces on Hopper's tensor cores: the fastest f32 product here.
//!
//! This is [`wgmma`](crate::matmul::wgmma)'s factory, fed from the packed operands. What is new is
//! how the promotions of [`split_mma`](super::mma) fit beside products that take half of a thread's
//! registers at a time: see the [`mainloop`].
//!
//! ```text
//! block: 128 x 256 tiles of C, one after another      consumer: 64 x 256 of each
//! ```
//!
//! While one consumer waits for a stage or promotes, the other has the tensor cores.
//! Try it: `cargo run --release -- matmul 4000`, or `check split-wgmma`

use warpsmith_device::hopper::copy;
use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::pin;
use warpsmith_device::prelude::*;

use super::epilogue::Epilogue;
use super::format::Format;
use super::mainloop::{self, STEPS_PER_PARTIAL};
use super::packed::{LEAST_DEPTH, Layout, STEP, TILE};
use super::product::{Product, product_kernels};
use super::staging::{self, Staging};
use super::zero_steps::LiveSteps;
use crate::Tiling;
use crate::matmul::collective::pipeline::{Pipeline, StageBarriers, Stages};
use crate::matmul::collective::split_k::{Slices, SplitK};
use crate::matmul::collective::tile_scheduler::TileScheduler;
use crate::matmul::collective::tile_shape::{BLOCK, BM, BN, CLUSTER};

/// A cluster takes so many tiles of lines of A, and as many of B. Each block fetches one of each.
const SIDE: usize = CLUSTER as usize;
const _: () = assert!(BM == TILE && BN == SIDE * TILE);

/// The tiles and steps.
pub const SPLIT_K: SplitK = SplitK {
    tiling: Tiling { tile: (BM, BN), block: BLOCK },
    step: STEP,
    least_depth: LEAST_DEPTH,
};

/// The launch on a card with so many SMs. Each slice has a row of blocks. Rows that each filled
/// the card would only wait for each other, so if there are several, a block takes a single tile.
pub fn launch(m: usize, n: usize, slices: Slices, sms: u32) -> Launch {
    let sms = if slices.count > 1 { u32::MAX } else { sms };
    let Launch { grid, block } = TileScheduler::new(m, n).launch(sms);
    Launch { grid: Dim3::xy(grid.x, slices.count as u32), block }
}

product_kernels! {
    #[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 1, cluster = CLUSTER, dependent_launch)]
    run(stages: Stages, staging: Staging, full: StageBarriers, empty: StageBarriers);
    split_wgmma: Fp16x3;
    split_wgmma_bf16: Bf16x6;
}

/// # Safety
/// As for [`split_wgmma()`].
#[inline(always)]
unsafe fn run<F: Format>(
    product: Product<F>,
    stages: Stages,
    staging: Staging,
    full: StageBarriers,
    empty: StageBarriers,
) {
    let tiles = TileScheduler::new(product.slice.a.rows(), product.slice.b.cols());
    // Pinned, all that follows from it is worked out where it is used: the accumulators leave it no
    // registers.
    let slice = || pin(thread::block_idx_y()) as usize;
    // SAFETY: the caller's promise.
    let (survey, is_wanted) = unsafe { (product.status.survey(), product.is_wanted()) };
    // The votes and the shuffle change nothing. They show ptxas that the lanes of a warp agree.
    let has_zero_steps = warp::vote_any(survey.has_zero_steps);
    let needs_guard = warp::vote_any(survey.needs_guard);
    if !warp::vote_any(is_wanted) {
        return;
    }
    // SAFETY: both roles, in both blocks, go through the same steps. The rest is the caller's
    // promise.
    unsafe {
        Pipeline::run(
            (stages, full, empty),
            #[inline(always)]
            |pipeline| {
                for tile in tiles.of_this_block() {
                    produce(pipeline, product.of_slice(slice()), tile, has_zero_steps);
                }
            },
            #[inline(always)]
            |pipeline, first_row| {
                for tile in tiles.of_this_block() {
                    let live = live_steps(product.of_slice(slice()), tile, has_zero_steps);
                    let steps = warp::shuffle_idx(live.count(), 0);
                    if tile.0 * BM < product.slice.a.rows() {
                        product.count_skipped(steps);
                    }
                    let totals = mainloop::accumulate::<F>(pipeline, first_row, steps);
                    let partial = STEPS_PER_PARTIAL * F::STEP;
                    let epilogue =
                        Epilogue::new(product.of_slice(slice()), partial, needs_guard && steps > 0);
                    staging::store(
                        &totals,
                        staging,
                        epilogue,
                        (pin(tile.0 as u32) as usize * BM, pin(tile.1 as u32) as usize * BN),
                    );
                }
            },
        );
    }
}

/// The blocks of a cluster share their slabs of B, so they skip a step only if both can.
#[inline(always)]
fn live_steps<F: Format>(
    product: Product<F>,
    (row, col): (usize, usize),
    has_zero_steps: bool,
) -> LiveSteps<F, SIDE> {
    product.live_steps(has_zero_steps, (row / SIDE * SIDE * BM, col * BN))
}

/// Fills a stage for each live step of a tile.
///
/// # Safety
/// For the pipeline's producer, with whole buffers.
#[inline(always)]
unsafe fn produce<F: Format>(
    pipeline: &mut Pipeline,
    product: Product<F>,
    tile: (usize, usize),
    has_zero_steps: bool,
) {
    let live = live_steps(product, tile, has_zero_steps);
    // A block whose tile lies below C still owes its cluster a slab of B.
    let rank = tile.0 % SIDE;
    let slab = |[first, second]: [u32; SIDE], step: u32| {
        let start =
            product.layout.slab(if rank == 0 { first } else { second } as usize, step as usize);
        (product.packed, start..start + Layout::<F>::SLAB)
    };
    // SAFETY: the slabs exist, and with the other block's they are what a stage expects.
    unsafe {
        let mut step = live.first_from(0);
        while step < live.end() {
            let (stage, full) = pipeline.producer_acquire((1 + SIDE) * Layout::<F>::SLAB);
            let to_b = (stage.array, stage.b + (rank * Layout::<F>::SLAB) as u32);
            copy::to_shared((stage.array, stage.a), slab(live.tiles[0], step), full);
            copy::to_cluster(to_b, slab(live.tiles[1], step), full, CLUSTER);
            step = live.first_from(step + 1);
        }
    }
}

crate::deprecated::aliases!(SPLIT_K);
