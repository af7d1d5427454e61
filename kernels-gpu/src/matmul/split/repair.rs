//! Redoes in plain f32 what the tensor cores could not vouch for.
//!
//! Both kernels are queued on every call, and the [`Verdict`] tells each whether it has work.

use warpsmith_device::prelude::*;

use super::status::{Doubt, Status, Verdict};
use crate::matmul::register_tiled::{self, TileOfA, TileOfB};

const THREADS: usize = 1024;
const BLOCK: Dim3 = Dim3::x(THREADS as u32);

/// The launch of [`split_repair()`], on a card with so many SMs.
pub fn repair_launch(sms: u32) -> Launch {
    Launch { grid: Dim3::x(sms), block: BLOCK }
}

/// Recomputes the doubtful cells, a block to each. The list's order differs from run to run, but
/// no cell's result depends on it.
#[kernel(arch = "sm_90a", block = BLOCK)]
pub fn split_repair(
    a: Matrix<f32>,
    b: Matrix<f32>,
    c: MatrixMut<f32>,
    status: Vector<Status>,
    doubts: Vector<Doubt>,
    #[shared] sums: SharedArray<f32, THREADS>,
) {
    let Verdict::Repair(count) = Verdict::new(status.get(0), a.cols(), doubts.len()) else {
        return;
    };
    let me = thread::thread_idx_x() as usize;
    for doubt in grid::steps(grid::block_col(), count, thread::grid_dim_x() as usize) {
        let [row, col] = doubts.get(doubt).map(|index| index as usize);
        let mut sum = 0.0;
        for k in grid::steps(me, a.cols(), THREADS) {
            sum = fma(a.get(row, k), b.get(k, col), sum);
        }
        // Fold the upper half of the sums onto the lower, until one is left.
        let mut half = thread::block_dim_x() as usize / 2;
        while half > 0 {
            if (half..2 * half).contains(&me) {
                sums.set(me, sum);
            }
            thread::sync_threads(); // The upper half is written; no later round writes there.
            if me < half {
                sum += sums.get(me + half);
            }
            half /= 2;
        }
        if me == 0 {
            c.set(row, col, sum);
        }
    }
}

/// The launch of [`split_fallback()`].
pub fn fallback_launch(m: usize, n: usize) -> Launch {
    register_tiled::TILING.launch(m, n)
}

/// Recomputes all of C, unless the tensor cores' result stands.
#[kernel(arch = "sm_90a", block = register_tiled::TILING.block, blocks_per_sm = 2)]
pub fn split_fallback(
    a: Matrix<f32>,
    b: Matrix<f32>,
    c: MatrixMut<f32>,
    status: Vector<Status>,
    max_doubts: usize,
    #[shared] a_tile: TileOfA,
    #[shared] b_tile: TileOfB,
) {
    if !matches!(Verdict::new(status.get(0), a.cols(), max_doubts), Verdict::Repair(_)) {
        register_tiled::register_tiled(a, b, c, a_tile, b_tile);
    }
}
