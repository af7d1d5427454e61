//! Reuse what a thread has read.
//!
//! In `tiled`, a value read from shared memory serves one multiply-add. Here a thread keeps 8 x 8
//! sums in registers, its *accumulators*, so 8 values of A and 8 of B serve 64.
//!
//! ```text
//! block: a 128 x 128 tile of C      thread: 8 x 8 cells of that tile, 16 apart both ways
//! ```
//!
//! The cells are spread out so that neighbouring threads still touch neighbouring addresses.
//! Still slow: every value that it moves costs an instruction. `vectorized` fixes that.
//! Try it: `cargo run --release -- matmul 1000 --kernel register-tiled`

use core::array;

use warpsmith_device::prelude::*;

use crate::Tiling;

/// The block's tile of C is BM x BN.
const BM: usize = 128;
const BN: usize = 128;
/// The block moves along k by this much.
pub const BK: usize = 8;
/// A thread's share of the tile is TM x TN.
const TM: usize = 8;
const TN: usize = 8;
/// The threads stand in a square of this side.
const SIDE: usize = 16;
const THREADS: usize = SIDE * SIDE;
const _: () = assert!(BM == SIDE * TM && BN == SIDE * TN);

/// A block for each tile.
pub const TILING: Tiling = Tiling { tile: (BM, BN), block: Dim3::x(THREADS as u32) };

/// C = A * B
#[kernel(block = TILING.block, blocks_per_sm = 2)]
pub fn register_tiled(
    a: Matrix<f32>,
    b: Matrix<f32>,
    c: MatrixMut<f32>,
    #[shared] a_tile: SharedTile<f32, BM, BK>,
    #[shared] b_tile: SharedTile<f32, BK, BN>,
) {
    let me = thread::thread_idx_x() as usize % THREADS;
    let (ty, tx) = (me / SIDE, me % SIDE);
    let (top, left) = (grid::block_row() * BM, grid::block_col() * BN);
    let mut acc = [[0.0; TN]; TM];
    for k in grid::steps(0, a.cols(), BK) {
        // The tiles have more cells than the block has threads, so each thread fetches several.
        for nth in 0..BM * BK / THREADS {
            let (row, col) = (me / BK + nth * (THREADS / BK), me % BK);
            a_tile.set(row, col, a.get_or_zero(top + row, k + col));
        }
        for nth in 0..BK * BN / THREADS {
            let (row, col) = (me / 32, me % 32 + nth * 32);
            b_tile.set(row, col, b.get_or_zero(k + row, left + col));
        }
        thread::sync_threads(); // Nobody reads the tiles until all of both is written.
        for step in 0..BK {
            let xs: [f32; TM] = array::from_fn(|i| a_tile.get(ty + i * SIDE, step));
            let ys: [f32; TN] = array::from_fn(|j| b_tile.get(step, tx + j * SIDE));
            for (acc, &x) in acc.iter_mut().zip(&xs) {
                for (sum, &y) in acc.iter_mut().zip(&ys) {
                    *sum = fma(x, y, *sum);
                }
            }
        }
        thread::sync_threads(); // Nobody overwrites them until all have finished reading.
    }
    for (i, acc) in acc.iter().enumerate() {
        let row = top + ty + i * SIDE;
        // Without this branch, ptxas works out all 64 addresses first, and runs out of registers.
        if row >= c.rows() {
            return;
        }
        for (j, &sum) in acc.iter().enumerate() {
            c.set_if_inside(row, left + tx + j * SIDE, sum);
        }
    }
}
