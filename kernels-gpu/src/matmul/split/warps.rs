//! Shares work out among the warps of a grid.

use warpsmith_device::prelude::*;

const LANES: usize = warp::LANES as usize;

/// This warp's share of `0..count`. A short list goes to one warp of each block, and so to many
/// SMs.
#[inline(always)]
pub fn of_this_warp(count: usize) -> impl Iterator<Item = usize> {
    let (warp, blocks) = (thread::thread_idx_x() as usize / LANES, thread::grid_dim_x() as usize);
    let warps = blocks * thread::block_dim_x() as usize / LANES;
    grid::steps(warp * blocks + grid::block_col(), count, warps)
}
