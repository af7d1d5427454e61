//! Sliced-K: share a tile's sums among warps.
//!
//! A small product needs small tiles, or most SMs get none. But a thread needs many accumulators,
//! or it spends its time on reading shared memory. So here each of a block's eight warps has them
//! for the whole of a small tile, and fetches and multiplies its own slice of every step, with no
//! wait for the others. At the end the warps' partial accumulators are added up in shared memory.
//!
//! ```text
//! block: a 32 x 64 tile of C      warp: 8 k of every 64      thread: 2 x 2 patches of 4 x 4
//! ```
//!
//! If even these tiles are too few, blocks share them too, as in `block_sliced`.
//!
//! Still slow: at best these rungs reach the peak of the ordinary f32 units. `mma` leaves them
//! behind.
//! Try it: `cargo run --release -- matmul 512 --kernel warp-sliced`

use core::array;
use core::ops::Range;

use warpsmith_device::prelude::*;

use super::collective::accumulators::{Accumulators, Quad};
use super::collective::multistage::{STAGES, pipeline};
use super::collective::split_k::{Share, SplitK};
use super::collective::thread_map::{THREADS, my_cells};
use super::collective::tile_loader::{Team, Window};
use crate::Tiling;

const BM: usize = 32;
const BN: usize = 64;
const WARPS: usize = THREADS / 32;
/// A warp's slice of a step.
const SLICE: usize = 8;
const BK: usize = WARPS * SLICE;
/// A warp's lanes stand in so many rows and columns.
const LANES: (usize, usize) = (4, 8);
const TN: usize = BN / LANES.1;

/// A block's slice is at least two steps.
pub const SPLIT_K: SplitK = SplitK {
    tiling: Tiling { tile: (BM, BN), block: Dim3::x(THREADS as u32) },
    step: BK,
    least_depth: 2 * BK,
};

/// A stage has a row for each k: that of B, then that of A's transposed tile, then padding.
pub(super) type Stages = SharedTile<f32, { STAGES * BK }, { BN + BM + 4 }>;
/// In the end the same memory holds each warp's partial accumulators.
type OfWarps = SharedTile<Quad, { WARPS * BM }, { BN / 4 }>;

/// Gives each slice of `depth` terms its partial result. A single one is C itself.
#[kernel(arch = "sm_80", block = SPLIT_K.tiling.block, blocks_per_sm = 1)]
pub fn warp_sliced(
    a: Matrix<f32>,
    b: Matrix<f32>,
    depth: usize,
    partials: VectorMut<f32>,
    #[shared] stages: Stages,
) {
    let Share { result, top, left, terms } = SPLIT_K.share_of_this_block(a, b, depth, partials);
    sum_tile(
        (a.into(), b.into()),
        stages,
        (top, left),
        terms,
        #[inline(always)]
        |(row, col), quad| result.set_run_if_inside(row, col, quad),
    );
}

/// Sums some `terms` for the tile that starts at (`top`, `left`), and hands each quad of it to `store`,
/// with its first cell. For the whole block.
#[inline(always)]
pub(super) fn sum_tile(
    (a, b): (StridedMatrix<f32>, StridedMatrix<f32>),
    stages: Stages,
    (top, left): (usize, usize),
    terms: Range<usize>,
    store: impl Fn((usize, usize), Quad),
) {
    // SAFETY: B has the runs.
    let acc = unsafe {
        if b.has_runs::<4>() {
            mainloop::<4, false>(a, b, stages, (top, left), terms)
        } else if b.strides().1 == 1 {
            mainloop::<1, false>(a, b, stages, (top, left), terms)
        } else {
            mainloop::<1, true>(a, b, stages, (top, left), terms)
        }
    };

    thread::sync_threads(); // Nobody overwrites the stages until all have finished reading.
    let (of_warps, (warp, ty, tx)): (OfWarps, _) = (stages.cast(), my_place());
    acc.for_each_quad(
        #[inline(always)]
        |i, j, quad| {
            of_warps.set(warp * BM + 4 * (ty + i / 4 * LANES.0) + i % 4, tx + j * LANES.1, quad)
        },
    );
    thread::sync_threads(); // Nobody reads them until all are written.
    for (row, quad) in my_cells(BM, BN / 4) {
        let quads: [Quad; WARPS] = array::from_fn(|warp| of_warps.get(warp * BM + row, quad));
        let sum: Quad = array::from_fn(|nth| quads.iter().map(|quad| quad[nth]).sum());
        store((top + row, left + 4 * quad), sum);
    }
}

/// This thread's accumulators over its warp's share of `terms`, with B copied `RUN` values at a
/// time: along its rows, or `BY_COLUMNS`.
///
/// # Safety
/// B must have such runs, and `left` start one.
#[inline(always)]
unsafe fn mainloop<const RUN: usize, const BY_COLUMNS: bool>(
    a: StridedMatrix<f32>,
    b: StridedMatrix<f32>,
    stages: Stages,
    (top, left): (usize, usize),
    terms: Range<usize>,
) -> Accumulators<TN> {
    let (mut acc, (warp, ty, tx)) = (Accumulators::ZERO, my_place());
    let is_whole = RUN > 1 && top + BM <= a.rows() && left + BN <= b.cols();
    pipeline(
        Team::Warp,
        (terms, BK),
        if is_whole { a.cols().min(b.rows()) } else { 0 },
        #[inline(always)]
        // SAFETY: the windows fit the stage, B's start on runs, and `pipeline` waits.
        |k, stage, is_inside| unsafe {
            let (k, first) = (k + warp * SLICE, stage * BK + warp * SLICE);
            if BY_COLUMNS {
                Window::new(b.transposed(), (left, k), (BN, SLICE))
                    .for_warp()
                    .start::<1, _>(|row, col| (stages, first + col, row));
            } else {
                for half in grid::steps(0, BN, BN / 2) {
                    Window::new(b, (k, left + half), (SLICE, BN / 2))
                        .for_warp()
                        .inside_if(is_inside)
                        .start::<RUN, _>(|row, col| (stages, first + row, half + col));
                }
            }
            // A is transposed on the way, as in `pipelined`.
            Window::new(a, (top, k), (BM, SLICE))
                .for_warp()
                .inside_if(is_inside)
                .start::<1, _>(|row, col| (stages, first + col, BN + row));
        },
        #[inline(always)]
        // SAFETY: the rows are inside the stage, and the patches inside the tile.
        |stage| unsafe {
            for step in 0..SLICE {
                let row = stage * BK + warp * SLICE + step;
                acc.add_term(
                    |i| stages.get_run_unchecked(row, BN / 4 + ty + i * LANES.0),
                    |j| stages.get_run_unchecked(row, tx + j * LANES.1),
                );
            }
        },
    );
    acc
}

/// This thread's warp, and its row and column among the lanes.
#[inline(always)]
fn my_place() -> (usize, usize, usize) {
    let me = thread::thread_idx_x() as usize % THREADS;
    (me / 32, me % 32 / LANES.1, me % LANES.1)
}

crate::deprecated::aliases!(SPLIT_K);
