//! Certifies each cell whose error is within that of an f64 loop: K u |A||B|, with u = 2^-53.
//!
//! Rounding changes a scaled value by at most a half. So a sum loses at most half the magnitudes of its
//! two lines, and a quarter for each term. The planes' magnitudes are rounded down, so their product is a
//! lower bound on |A||B|. Neither needs the sum itself, and no tile is ever computed twice.

use warpsmith_device::hopper::wgmma::{self, WideAccumulator};
use warpsmith_device::prelude::*;

use super::layout::{Layout, MAGNITUDES, OTHER_ROUNDINGS, THREADS};
use super::mainloop::{self, Planes};
use super::residues::unit_of_magnitudes;
use super::scales::{Scale, power_of_two};
use super::verdicts::{self, RULED_OUT};
use crate::matmul::collective::pipeline::{StageBarriers, Stages};
use crate::matmul::collective::tile_scheduler::Tile;
use crate::matmul::collective::tile_shape::{BLOCK, BM, BN, CLUSTER};

/// Fills `verdicts`, unless the survey has found that hopeless.
///
/// # Safety
/// All must have the lengths that the `layout` gives, and the launch must be that of its tiles.
#[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 1, cluster = CLUSTER)]
pub unsafe fn ozaki_guard(
    planes: Planes,
    layout: Layout,
    scales: Vector<Scale>,
    verdicts: VectorMut<u32>,
    #[shared] stages: Stages,
    #[shared] full: StageBarriers,
    #[shared] empty: StageBarriers,
) {
    let is_hopeless = verdicts::is_hopeless(layout, verdicts.get_or_zero(RULED_OUT));
    // SAFETY: the caller's promise.
    unsafe {
        mainloop::multiply(
            (planes, layout),
            (MAGNITUDES, 1),
            (stages, full, empty),
            |_| !is_hopeless,
            #[inline(always)]
            |tile, _, sums| {
                let has_failed = warp::vote_any(!are_certified(layout, scales, tile, sums));
                if warp::lane_id() == 0 {
                    let warp = thread::thread_idx_x() as usize % THREADS / 32;
                    verdicts.set_unchecked(verdicts::place(layout, tile) + warp, has_failed.into());
                }
            },
        );
    }
}

/// Whether all of this thread's cells are, given the `sums` of their magnitudes.
///
/// # Safety
/// The `scales` must be those of the `layout`, which has the `tile`.
#[inline(always)]
unsafe fn are_certified(
    layout: Layout,
    scales: Vector<Scale>,
    tile: Tile,
    sums: &WideAccumulator,
) -> bool {
    let (row, col) = wgmma::position(thread::thread_idx_x() as usize % THREADS, 0);
    // SAFETY: the caller's promise.
    let size_of_line =
        |line| unsafe { scales.get_unchecked(tile.product * layout.lines() + line)[1] };
    let of_rows = [size_of_line(tile.row * BM + row), size_of_line(tile.row * BM + row + 8)];
    let mut are_all = true;
    for index in 0..BM * BN / THREADS {
        let (down, across) = wgmma::position(0, index);
        let of_col = size_of_line(layout.line_of_b(tile.col * BN + col + across));
        are_all &= is_certified(layout, [of_rows[down / 8], of_col], sums.integer(index));
    }
    are_all
}

/// Whether a cell is, given the sizes of its two lines, and the `sum` of the products of their magnitudes.
#[inline(always)]
pub fn is_certified(layout: Layout, [of_a, of_b]: [f64; 2], sum: i32) -> bool {
    let roundings = layout.terms.saturating_sub(OTHER_ROUNDINGS) as f64;
    let allowed_per_unit = roundings * power_of_two(2 * unit_of_magnitudes(layout) - 53);
    let loss = 0.5 * (of_a + of_b) + 0.25 * layout.terms as f64;
    // A line of zeros makes any sum exact, unless it meets NaN or infinity.
    (loss <= allowed_per_unit * f64::from(sum)) | (of_a * of_b == 0.0)
}
