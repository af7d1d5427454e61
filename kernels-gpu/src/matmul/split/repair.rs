//! Does whatever the fp16 product has left to do: as a rule, nothing.
//!
//! It is queued on every call, and the [`Verdict`] gives it one of three jobs. They share a kernel
//! because even a launch that does nothing takes microseconds.

use core::array;

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;

use super::format::Tier;
use super::lines::{DetailWords, Lines, Span, SummaryWords};
use super::repack::repack;
use super::slice::{Partition, Slice};
use super::status::{Status, Uncertified, Verdict};
use super::warps::of_this_warp;
use crate::matmul::collective::accumulators::Accumulators;
use crate::matmul::collective::simt::{self, StagesOfA, StagesOfB, TILING, TN};

/// The terms that a lane fetches at a time.
const TERMS: usize = 32;
const LANES: usize = warp::LANES as usize;

/// The launch, on a card with so many SMs. Each block takes one piece of work after another.
pub fn launch(sms: u32) -> Launch {
    Launch { grid: Dim3::x(sms), block: TILING.block }
}

/// Recomputes the `uncertified` cells in f32, or packs A and B for the bf16 product, or fills the
/// partial results as `block_sliced` does. The list's order differs from run to run, but no
/// cell's result depends on it.
///
/// # Safety
/// The buffers must be those that the kernels before it have filled for this `partition`.
#[kernel(arch = "sm_80", block = TILING.block, blocks_per_sm = 1, dependent_launch)]
pub unsafe fn split_repair(
    a: Matrix<f32>,
    b: Matrix<f32>,
    partition: Partition,
    packed: VectorMut<Octet>,
    summaries: Vector<SummaryWords>,
    details: Vector<DetailWords>,
    status: Vector<u32>,
    uncertified: Vector<Uncertified>,
    partials: VectorMut<f32>,
    #[shared] a_stages: StagesOfA,
    #[shared] b_stages: StagesOfB,
) {
    let (first_slice, status, lines) =
        (Slice::first(a, b, partition), Status(status), Lines { summaries, details });
    let slice = |nth| Slice { nth, ..first_slice };
    let result = |nth| partials.matrix(nth, a.rows(), b.cols());
    // SAFETY: the caller's promise.
    match unsafe { status.verdict(uncertified.len()) } {
        Verdict { tier: Tier::Fp16x3, uncertified: count } => {
            for [nth, row, col, _] in of_this_warp(count).map(|place| uncertified.get(place)) {
                let (slice, row, col) = (slice(nth as usize), row as usize, col as usize);
                // SAFETY: the caller's promise.
                let support = |line| unsafe { lines.details(line).support };
                let terms = support(slice.row_line(row)).overlap(support(slice.col_line(col)));
                // SAFETY: only cells of C are listed, and the padding is no part of a support.
                let sum = unsafe { sum_of(slice, (row, col), terms) };
                if warp::lane_id() == 0 {
                    result(slice.nth).set(row, col, sum);
                }
            }
        }
        Verdict { tier: Tier::Bf16x6, .. } => {
            // SAFETY: the caller's promise.
            unsafe { repack(first_slice, status.survey().lifts(), packed) };
        }
        Verdict { tier: Tier::Fma, .. } => {
            let (rows, cols) = TILING.tile;
            let (down, across) = (a.rows().div_ceil(rows).max(1), b.cols().div_ceil(cols).max(1));
            let blocks = thread::grid_dim_x() as usize;
            for tile in
                grid::steps(grid::block_col(), first_slice.partition.slices * down * across, blocks)
            {
                let (nth, top, left) =
                    (tile / across / down, tile / across % down * rows, tile % across * cols);
                let acc: Accumulators<TN> =
                    simt::mainloop((a, a_stages), (b, b_stages), (top, left), slice(nth).terms());
                acc.store(result(nth), top, left);
                thread::sync_threads(); // Nobody fetches the next tile until all have finished reading.
            }
        }
    }
}

/// The sum of some `terms` of a cell. For a whole warp.
///
/// # Safety
/// The cell must be inside C, and the terms inside A and B.
#[inline(always)]
unsafe fn sum_of(slice: Slice, (row, col): (usize, usize), terms: Span) -> f32 {
    let (first_k, mut sum) = (slice.terms().start, 0.0);
    for first in grid::steps(
        (terms.start as usize) + warp::lane_id() as usize,
        terms.end as usize,
        TERMS * LANES,
    ) {
        // A term beyond the end is read as the last one, so that no load needs a branch.
        let k_of = |nth: usize| first as u32 + (nth * LANES) as u32;
        let factors: [_; TERMS] = array::from_fn(|nth| {
            let k = first_k + k_of(nth).min(terms.end - 1) as usize;
            // SAFETY: the caller's promise.
            unsafe {
                (slice.a.get_run_unchecked::<1>(row, k), slice.b.get_run_unchecked::<1>(k, col))
            }
        });
        for (nth, &([x], [y])) in factors.iter().enumerate() {
            sum = if k_of(nth) < terms.end { fma(x, y, sum) } else { sum };
        }
    }
    warp::reduce(sum, |a, b| a + b)
}
