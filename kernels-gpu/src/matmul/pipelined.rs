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
//! Still slow: at best this reaches the peak of the ordinary f32 units. `split` leaves them behind.
//! Try it: `cargo run --release -- check pipelined`

use warpsmith_device::ampere::copy;
use warpsmith_device::prelude::*;

use super::Tiling;
use super::vectorized::{BM, PITCH, SIDE, Sums, THREADS, my_cells};

const TN: usize = 16;
const BN: usize = SIDE * TN;
/// The block moves along k by this much.
pub const BK: usize = 8;
const STAGES: usize = 4;

/// A block for each tile.
pub const TILING: Tiling = Tiling { tile: (BM, BN), block: Dim3::x(THREADS as u32) };

/// Each stage is BK rows.
type StagesOfA = SharedTile<f32, { STAGES * BK }, PITCH>;
type StagesOfB = SharedTile<f32, { STAGES * BK }, BN>;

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
    let fetcher = Fetcher { a, b, a_stages, b_stages, top, left };
    for stage in 0..STAGES - 1 {
        fetcher.start(stage * BK, stage);
    }
    let (mut sums, mut stage) = (Sums::<TN>::ZERO, 0);
    for k in grid::steps(0, a.cols(), BK) {
        copy::wait::<{ STAGES - 2 }>();
        thread::sync_threads(); // All copies to this stage have landed, and the one before is free.
        fetcher.start(k + (STAGES - 1) * BK, if stage == 0 { STAGES - 1 } else { stage - 1 });
        // The minimum changes nothing, but shows the compiler that no bounds check can fail.
        let first = stage.min(STAGES - 1) * BK;
        for step in 0..BK {
            let row = first + step;
            sums.add_term(|quad| a_stages.get_run(row, quad), |quad| b_stages.get_run(row, quad));
        }
        stage = if stage == STAGES - 1 { 0 } else { stage + 1 };
    }
    copy::wait::<0>();
    sums.store(c, top, left);
}

/// Brings in the block's rows of A and columns of B.
#[derive(Clone, Copy)]
struct Fetcher {
    a: Matrix<f32>,
    b: Matrix<f32>,
    a_stages: StagesOfA,
    b_stages: StagesOfB,
    top: usize,
    left: usize,
}

impl Fetcher {
    /// Starts one group of copies: the step at `k`, or zeros if that is past the end.
    #[inline(always)]
    fn start(self, k: usize, stage: usize) {
        let Self { a, b, a_stages, b_stages, top, left } = self;
        let first = stage * BK;
        // SAFETY: the cells lie inside the stage, quads start on multiples of 4 in rows that 4
        // divides, and the kernel ends with a wait for all copies.
        unsafe {
            if b.cols().is_multiple_of(4) {
                for (row, quad) in my_cells(BK, BN / 4) {
                    copy::start_run::<_, 4, _, _>(
                        (b_stages, first + row, 4 * quad),
                        (b, k + row, left + 4 * quad),
                    );
                }
            } else {
                for (row, col) in my_cells(BK, BN) {
                    copy::start_run::<_, 1, _, _>(
                        (b_stages, first + row, col),
                        (b, k + row, left + col),
                    );
                }
            }
            // A is transposed on the way, so it goes value by value. A warp takes 8 k of 4 rows,
            // which the padding spreads over all the banks.
            for (row, col) in my_cells(BM, BK) {
                copy::start_run::<_, 1, _, _>(
                    (a_stages, first + col, row),
                    (a, top + row, k + col),
                );
            }
        }
        copy::commit();
    }
}
