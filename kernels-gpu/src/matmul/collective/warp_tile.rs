//! Which cells of a tile are whose, where warps multiply on the tensor cores.

use warpsmith_device::ampere::mma;
use warpsmith_device::prelude::*;

use super::thread_map::THREADS;

/// The warps stand in so many rows and columns.
pub const WARPS: (usize, usize) = (2, 4);

/// Where a warp's share of the tile starts.
#[derive(Clone, Copy)]
pub struct WarpTile {
    /// Its first row.
    pub top: usize,
    /// Its first column.
    pub left: usize,
}

impl WarpTile {
    /// For shares of so many products down and across.
    #[inline(always)]
    pub fn of_this_warp((down, across): (usize, usize)) -> Self {
        let warp = thread::thread_idx_x() as usize % THREADS / 32;
        Self { top: warp / WARPS.1 * down * mma::M, left: warp % WARPS.1 * across * mma::N }
    }
}

/// The (row, column) in its warp tile of this lane's pair of accumulators, in the upper or lower
/// `half` of the product that is `i` down and `j` across.
#[inline(always)]
pub fn position(product: (usize, usize), half: usize) -> (usize, usize) {
    position_in(thread::thread_idx_x() as usize % 32, product, half)
}

/// The same for any `lane`.
#[inline(always)]
pub fn position_in(lane: usize, (i, j): (usize, usize), half: usize) -> (usize, usize) {
    (i * mma::M + 8 * half + lane / 4, j * mma::N + 2 * (lane % 4))
}
