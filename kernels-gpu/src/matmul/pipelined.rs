//! Fetch while multiplying.
//!
//! In `vectorized`, a block fetches a step, waits for it, and only then multiplies. Here shared
//! memory holds several steps, in *stages*, and copies that run in the background fill the later
//! stages while the block multiplies the first. That takes Ampere's `cp.async`.
//!
//! With no wait to fill, an SM needs no second block. So a thread gets twice the registers, and
//! each value that it reads serves more sums.
//!
//! ```text
//! block: a 128 x 256 tile of C      thread: 2 x 4 patches of 4 x 4 cells, 64 apart both ways
//! ```
//!
//! Still slow: a small C has fewer tiles than the card has SMs. `block_sliced` fixes that.
//! Try it: `cargo run --release -- check pipelined`

use core::ops::Range;

use warpsmith_device::ampere::copy;
use warpsmith_device::prelude::*;

use super::parts::fetch::{Team, Window};
use super::vectorized::{BM, PITCH, SIDE, Sums, THREADS, my_col, my_row};
use crate::Tiling;

pub(super) const TN: usize = 16;
const BN: usize = SIDE * TN;
/// The block moves along k by this much.
pub const BK: usize = 8;
pub(super) const STAGES: usize = 3;

/// A block for each tile.
pub const TILING: Tiling = Tiling { tile: (BM, BN), block: Dim3::x(THREADS as u32) };

/// Each stage is BK rows.
pub(super) type StagesOfA = SharedTile<f32, { STAGES * BK }, PITCH>;
pub(super) type StagesOfB = SharedTile<f32, { STAGES * BK }, BN>;

/// C = A * B
#[kernel(arch = "sm_80", block = TILING.block, blocks_per_sm = 1)]
pub fn pipelined(
    a: Matrix<f32>,
    b: Matrix<f32>,
    c: MatrixMut<f32>,
    #[shared] a_stages: StagesOfA,
    #[shared] b_stages: StagesOfB,
) {
    let (top, left) = (grid::block_row() * BM, grid::block_col() * BN);
    let sums: Sums<TN> = gather((a, a_stages), (b, b_stages), (top, left), 0..a.cols());
    sums.store(c, top, left);
}

/// This thread's sums of some `terms`, for the tile whose first cell is `corner`. The sizes come
/// from the types, so that later kernels can have others.
#[inline(always)]
pub(super) fn gather<const COLS: usize, const ROWS: usize, const WIDTH: usize>(
    a: (Matrix<f32>, SharedTile<f32, ROWS, PITCH>),
    b: (Matrix<f32>, SharedTile<f32, ROWS, WIDTH>),
    corner: (usize, usize),
    terms: Range<usize>,
) -> Sums<COLS> {
    // SAFETY: the runs divide B's rows.
    unsafe {
        if b.0.cols().is_multiple_of(4) {
            gather_in_runs::<4, _, _, _>(a, b, corner, terms)
        } else {
            gather_in_runs::<1, _, _, _>(a, b, corner, terms)
        }
    }
}

/// The same, with B copied `RUN` values at a time.
///
/// # Safety
/// `RUN` must divide B's width, and `left`.
#[inline(always)]
pub(super) unsafe fn gather_in_runs<
    const RUN: usize,
    const COLS: usize,
    const ROWS: usize,
    const WIDTH: usize,
>(
    (a, a_stages): (Matrix<f32>, SharedTile<f32, ROWS, PITCH>),
    (b, b_stages): (Matrix<f32>, SharedTile<f32, ROWS, WIDTH>),
    (top, left): (usize, usize),
    terms: Range<usize>,
) -> Sums<COLS> {
    const { assert!(WIDTH == SIDE * COLS, "the threads' sums must cover the tile") };
    let (mut sums, step) = (Sums::ZERO, ROWS / STAGES);
    pipeline(
        Team::Block,
        (terms, step),
        #[inline(always)]
        // SAFETY: the windows fit the stage, B's starts on a run, and `pipeline` waits.
        |k, stage| unsafe {
            Window::new(b, (k, left), (step, WIDTH))
                .start::<RUN, _>(|row, col| (b_stages, stage * step + row, col));
            // A is transposed on the way, so it goes value by value. A warp takes 8 k of 4 rows,
            // which the padding spreads over all the banks.
            for first in grid::steps(0, step, 8) {
                Window::new(a, (top, k + first), (BM, 8))
                    .start::<1, _>(|row, col| (a_stages, stage * step + first + col, row));
            }
        },
        #[inline(always)]
        // SAFETY: the rows are inside the stage, and the patches inside the tile.
        |stage| unsafe {
            for term in 0..step {
                let row = stage * step + term;
                sums.add_term(
                    |i| a_stages.get_run_unchecked(row, my_row(i)),
                    |j| b_stages.get_run_unchecked(row, my_col(j)),
                );
            }
        },
    );
    sums
}

/// Takes a team through `terms`, a `step` at a time. `fetch(k, stage)` starts the copies of a step,
/// and `multiply(stage)` is called once they have landed.
///
/// The last steps that are fetched lie beyond the terms, and are never used. That saves a branch,
/// which would keep ptxas from overlapping the copies with the loads around them. For the same
/// reason `gather` has a loop for each width of copy.
#[inline(always)]
pub(super) fn pipeline(
    team: Team,
    (terms, step): (Range<usize>, usize),
    mut fetch: impl FnMut(usize, usize),
    mut multiply: impl FnMut(usize),
) {
    for stage in 0..STAGES - 1 {
        fetch(terms.start + stage * step, stage);
        copy::commit();
    }
    let mut stage = 0;
    for k in grid::steps(terms.start, terms.end, step) {
        copy::wait::<{ STAGES - 2 }>();
        team.sync(); // All copies to this stage have landed, and the one before is free.
        fetch(k + (STAGES - 1) * step, if stage == 0 { STAGES - 1 } else { stage - 1 });
        copy::commit();
        multiply(stage);
        stage = if stage == STAGES - 1 { 0 } else { stage + 1 };
    }
    copy::wait::<0>();
}
