//! The pieces on Hopper's tensor cores: the fastest f32 product here.
//!
//! This is [`wgmma`](crate::matmul::wgmma)'s factory, fed from the packed operands. What is new is
//! how the promotions of [`split_mma`](super::mma) fit beside products that take half of a thread's
//! registers at a time: see the [`mainloop`].
//!
//! ```text
//! block: 128 x 256 or 128 x 128 tiles of C, one after another      consumer: 64 rows of each
//! ```
//!
//! While one consumer waits for a stage or promotes, the other has the tensor cores.
//! Try it: `cargo run --release -- matmul 4000`, or `check split-wgmma`

use core::marker::PhantomData;

use warpsmith_device::hopper::copy;
use warpsmith_device::hopper::mbarrier::Barriers;
use warpsmith_device::hopper::wgmma::{self, Fragment, Octet, Operand};
use warpsmith_device::pin;
use warpsmith_device::prelude::*;

use super::epilogue::Epilogue;
use super::format::Format;
use super::mainloop::{self, Feed, Step};
use super::packed::{LEAST_DEPTH, Layout, STEP, TILE};
use super::product::{Product, product_kernels};
use super::slice::Partition;
use super::staging::{self, Staging};
use super::zero_steps::LiveSteps;
use crate::Tiling;
use crate::matmul::collective::pipeline::{Memory, Pipeline, Stage, StageBarriers, Stages};
use crate::matmul::collective::split_k::SplitK;
use crate::matmul::collective::tile_scheduler::{Tile, TileScheduler};
use crate::matmul::collective::tile_shape::{BLOCK, BM, BN, CLUSTER};

/// A cluster takes so many tiles of lines of one matrix, and each block fetches one.
const SIDE: usize = CLUSTER as usize;
const _: () = assert!(BM == TILE && BN == SIDE * TILE && TILE == wgmma::N);

/// The tiles and steps, with two panels.
pub const SPLIT_K: SplitK = SplitK {
    tiling: Tiling { tile: (BM, BN), block: BLOCK },
    step: STEP,
    least_depth: LEAST_DEPTH,
};
/// With one.
pub const SQUARE: SplitK = SplitK { tiling: Tiling { tile: (BM, TILE), block: BLOCK }, ..SPLIT_K };

/// The same shared memory holds this many of its smaller stages.
const SQUARE_STAGES: usize = 6;

/// The tiles of all products. The blocks of a cluster stand one above the other and share B, so an odd
/// number of tiles down C leaves one idle in each column. With a square `tile` they may as well stand side
/// by side and share A, and then these are the tiles of the transposes.
#[inline(always)]
pub fn tiles(partition: Partition, (m, n): (usize, usize), tile: (usize, usize)) -> TileScheduler {
    let size = if tile.0 == tile.1 && partition.pairs_better_across { (n, m) } else { (m, n) };
    TileScheduler::of_products(partition.products, size, tile, CLUSTER)
}

product_kernels! {
    #[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 1, cluster = CLUSTER, dependent_launch)]
    run::<_, 2, _, _>, (stages: Stages, staging: Staging, full: StageBarriers, empty: StageBarriers);
    split_wgmma: Fp16x3;
    split_wgmma_bf16: Bf16x6;
}

product_kernels! {
    #[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 1, cluster = CLUSTER, dependent_launch)]
    run::<_, 1, _, _>, (stages: Stages, staging: Staging, full: Barriers<SQUARE_STAGES>, empty: Barriers<SQUARE_STAGES>);
    split_wgmma_128x128: Fp16x3;
    split_wgmma_128x128_bf16: Bf16x6;
}

/// # Safety
/// As for [`split_wgmma()`].
#[inline(always)]
unsafe fn run<F: Format, const PANELS: usize, const COUNT: usize, const LEN: usize>(
    product: Product<F>,
    stages: SharedArray<Octet, LEN>,
    staging: Staging,
    full: Barriers<COUNT>,
    empty: Barriers<COUNT>,
) {
    let (m, n) = (product.slice.a.rows(), product.slice.b.cols());
    let tiles = tiles(product.slice.partition, (m, n), (BM, PANELS * TILE));
    // SAFETY: the caller's promise.
    let (survey, is_wanted) = unsafe { (product.status.survey(), product.is_wanted()) };
    // The votes and the shuffle change nothing. They show ptxas that the lanes of a warp agree.
    let has_zero_steps = warp::vote_any(survey.has_zero_steps);
    let may_redo = warp::vote_any(survey.may_redo());
    if !warp::vote_any(is_wanted) {
        return;
    }
    let memory: Memory<COUNT, LEN> = (stages, full, empty);
    // SAFETY: both roles, in both blocks, go through the same steps. The rest is the caller's
    // promise.
    unsafe {
        Pipeline::run(
            memory,
            #[inline(always)]
            |pipeline| {
                for turn in tiles.turns() {
                    let tile = tile_in::<F, PANELS>(product, turn);
                    let live = live_steps::<F, PANELS>(product, tile, has_zero_steps);
                    produce::<F, PANELS, _, _>(pipeline, product, live);
                }
            },
            #[inline(always)]
            |pipeline, first_row| {
                let mut feed = PackedFeed::<F, _, _> { pipeline, first_row, format: PhantomData };
                for turn in tiles.turns() {
                    let tile = tile_in::<F, PANELS>(product, turn);
                    let live = live_steps::<F, PANELS>(product, tile, has_zero_steps);
                    let steps = warp::shuffle_idx(live.count(), 0);
                    if tile.row * BM < m && (PANELS > 1 || tile.col * TILE < n) {
                        product.count_skipped(steps);
                    }
                    let totals: [_; PANELS] = mainloop::accumulate(&mut feed, steps);
                    // Pinned, all that follows from it is worked out here: the accumulators left it
                    // no registers.
                    let tile = tile_in::<F, PANELS>(product, pin(turn));
                    let partial = PackedFeed::<F, COUNT, LEN>::PARTIAL;
                    let epilogue =
                        Epilogue::new(product.of_slice(tile.product), partial, may_redo, steps > 0);
                    staging::store(
                        &totals,
                        staging,
                        epilogue,
                        (tile.row * BM, tile.col * PANELS * TILE),
                    );
                }
            },
        );
    }
}

/// Whether its blocks stand side by side.
#[inline(always)]
fn shares_a<F: Format, const PANELS: usize>(product: Product<F>) -> bool {
    PANELS == 1 && product.slice.partition.pairs_better_across
}

/// This block's tile in a `turn`.
#[inline(always)]
fn tile_in<F: Format, const PANELS: usize>(Product { slice, .. }: Product<F>, turn: u32) -> Tile {
    // Unpinned, the numbers of tiles would be held from turn to turn, and spill.
    let shares_a = PANELS == 1 && pin(slice.partition.pairs_better_across.into()) != 0;
    let partition = Partition { pairs_better_across: shares_a, ..slice.partition };
    let tile = tiles(partition, (slice.a.rows(), slice.b.cols()), (BM, PANELS * TILE)).tile(turn);
    if shares_a { Tile { row: tile.col, col: tile.row, ..tile } } else { tile }
}

/// The blocks of a cluster share their slabs, so they skip a step only if both can.
#[inline(always)]
fn live_steps<F: Format, const PANELS: usize>(
    product: Product<F>,
    Tile { product: nth, row, col }: Tile,
    has_zero_steps: bool,
) -> LiveSteps<F, SIDE> {
    let (corner, extent) = match shares_a::<F, PANELS>(product) {
        true => ((row * BM, col / SIDE * SIDE * TILE), (1, SIDE)),
        false => ((row / SIDE * SIDE * BM, col * PANELS * TILE), (SIDE, PANELS)),
    };
    product.of_slice(nth).live_steps(has_zero_steps, corner, extent)
}

/// Fills a stage for each `live` step of a tile.
///
/// # Safety
/// For the pipeline's producer, with whole buffers.
#[inline(always)]
unsafe fn produce<F: Format, const PANELS: usize, const COUNT: usize, const LEN: usize>(
    pipeline: &mut Pipeline<COUNT, LEN>,
    product: Product<F>,
    live: LiveSteps<F, SIDE>,
) {
    // A block whose tile lies outside C still owes its cluster its share.
    let rank = thread::block_idx_x() as usize % SIDE;
    let (slab, share) = (Layout::<F>::SLAB, PANELS * Layout::<F>::SLAB / SIDE);
    let [of_a, of_b] = live.tiles.map(|[first, second]| if rank == 0 { first } else { second });
    let shares_a = shares_a::<F, PANELS>(product);
    let [own, common] = if shares_a { [of_b, of_a] } else { [of_a, of_b] };
    let part = |tile: u32, step: u32, skip: usize, len: usize| {
        // Pinned, the addresses are not kept from step to step.
        let (memory, start) = product.operands.slab(pin(tile), step as usize);
        (memory, start + skip..start + skip + len)
    };
    // SAFETY: the slabs exist, and with the other block's they are what a stage expects.
    unsafe {
        let mut step = live.first_from(0);
        while step < live.end() {
            let (stage, full) = pipeline.producer_acquire((1 + PANELS) * slab);
            let [to_own, to_common] =
                if shares_a { [stage.b, stage.a] } else { [stage.a, stage.b] };
            let to_share = (stage.array, to_common + (rank * share) as u32);
            copy::to_shared((stage.array, to_own), part(own, step, 0, slab), full);
            copy::to_cluster(
                to_share,
                part(common, step, rank * share % slab, share),
                full,
                CLUSTER,
            );
            step = live.first_from(step + 1);
        }
    }
}

/// A consumer's end of the pipeline, whose stages hold a slab of A, and one of B for each panel.
struct PackedFeed<'a, F, const COUNT: usize, const LEN: usize> {
    pipeline: &'a mut Pipeline<COUNT, LEN>,
    first_row: u32,
    format: PhantomData<F>,
}

impl<F: Format, const COUNT: usize, const LEN: usize> Feed for PackedFeed<'_, F, COUNT, LEN> {
    type Format = F;
    type Stage = Stage<LEN>;
    const STEP: usize = F::STEP;
    const PARTIAL: usize = 2 * F::STEP;

    #[inline(always)]
    unsafe fn acquire(&mut self) -> Step<Stage<LEN>> {
        let (stage, mut a) = (self.pipeline.consumer_wait(), [[Fragment::ZERO; _]; _]);
        for (piece, fragments) in a[..F::PIECES].iter_mut().enumerate() {
            let rows = piece_at::<F, LEN>(stage, stage.a + self.first_row, piece);
            for (nth, fragment) in fragments[..F::STEP / wgmma::K].iter_mut().enumerate() {
                // SAFETY: the rows are inside the slab.
                *fragment = unsafe { Fragment::load(rows.slice(nth)) };
            }
        }
        Step { stage, a }
    }

    #[inline(always)]
    fn b(stage: Stage<LEN>, panel: usize, piece: usize) -> Operand {
        piece_at::<F, LEN>(stage, stage.b + (panel * Layout::<F>::SLAB) as u32, piece)
    }

    #[inline(always)]
    unsafe fn release(&mut self, stage: Stage<LEN>) {
        // SAFETY: the caller's promise.
        unsafe { self.pipeline.consumer_release(stage) }
    }
}

/// One piece of the lines of a slab, from the one at `start` on.
#[inline(always)]
fn piece_at<F: Format, const LEN: usize>(stage: Stage<LEN>, start: u32, piece: usize) -> Operand {
    Operand::new(stage.array, start, TILE as u32).offset((piece * Layout::<F>::PIECE) as u32)
}

crate::deprecated::aliases!(split_wgmma);
