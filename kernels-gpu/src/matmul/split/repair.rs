//! Redoes in plain f32 what the tensor cores could not vouch for.
//!
//! It is queued on every call, and the [`Verdict`] tells it what there is to do: as a rule, nothing.

use core::array;

use warpsmith_device::prelude::*;

use super::status::{Doubt, Verdict};
use crate::matmul::pipelined::{self, StagesOfA, StagesOfB, TILING, TN};
use crate::matmul::vectorized::THREADS;
use crate::sum::shuffle::{WarpSums, block_sum};

/// The terms that a thread fetches at a time.
const TERMS: usize = 16;

/// The launch, on a card with so many SMs. Each block takes one piece of work after another.
pub fn launch(sms: u32) -> Launch {
    Launch { grid: Dim3::x(sms), block: TILING.block }
}

/// Recomputes the doubtful cells, or else all of C as `pipelined` does. The list's order differs
/// from run to run, but no cell's result depends on it.
#[kernel(arch = "sm_80", block = TILING.block, blocks_per_sm = 1)]
pub fn split_repair(
    a: Matrix<f32>,
    b: Matrix<f32>,
    c: VectorMut<f32>,
    status: Vector<u32>,
    doubts: Vector<Doubt>,
    #[shared] a_stages: StagesOfA,
    #[shared] b_stages: StagesOfB,
    #[shared] warp_sums: WarpSums,
) {
    let my_share = |all| grid::steps(grid::block_col(), all, thread::grid_dim_x() as usize);
    let status = array::from_fn(|word| status.get_or_zero(word));
    if let Verdict::Repair(count) = Verdict::new(status, a.cols(), doubts.len()) {
        for doubt in my_share(count) {
            let [row, col] = doubts.get(doubt).map(|index| index as usize);
            let sum = block_sum(my_terms(a, b, (row, col)), warp_sums);
            if thread::thread_idx_x() == 0 {
                // Several slices may have listed the cell. All who redo it get the same sum.
                c.atomic_swap(row * b.cols() + col, sum);
            }
            thread::sync_threads(); // Nobody overwrites the warps' sums until all have read them.
        }
        return;
    }
    let (c, (rows, cols)) = (c.matrix(0, a.rows(), b.cols()), TILING.tile);
    let across = c.cols().div_ceil(cols).max(1);
    for tile in my_share(c.rows().div_ceil(rows) * across) {
        let (top, left) = (tile / across * rows, tile % across * cols);
        // A second loop, for quads, would be a little faster, but every first run compiles this one.
        // SAFETY: one divides everything.
        let sums = unsafe {
            pipelined::gather_in_runs::<1, TN, _, _>(
                (a, a_stages),
                (b, b_stages),
                (top, left),
                0..a.cols(),
            )
        };
        sums.store(c, top, left);
        thread::sync_threads(); // Nobody fetches the next tile until all have finished reading.
    }
}

/// The sum of every so-many-th term of a cell.
#[inline(always)]
fn my_terms(a: Matrix<f32>, b: Matrix<f32>, (row, col): (usize, usize)) -> f32 {
    let mut sum = 0.0;
    for first in grid::steps(thread::thread_idx_x() as usize, a.cols(), TERMS * THREADS) {
        let terms: [(f32, f32); TERMS] = array::from_fn(|nth| {
            let k = first + nth * THREADS;
            (a.get_or_zero(row, k), b.get_or_zero(k, col))
        });
        sum = terms.iter().fold(sum, |sum, &(x, y)| fma(x, y, sum));
    }
    sum
}
