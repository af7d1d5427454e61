//! Which cluster tiles are certified. The others are left to the native kernel.
//!
//! ```text
//! words: the tiles that the survey has ruled out, 3 to spare; then product > cluster tile > consumer warp
//! ```

use warpsmith_device::prelude::*;

use super::layout::{Layout, THREADS};
use crate::matmul::collective::tile_scheduler::Tile;
use crate::matmul::collective::tile_shape::CLUSTER;

/// The word in which the [`survey`](super::survey) counts.
pub const RULED_OUT: usize = 0;
/// The first of the warps' words. They are read in fours.
const OF_WARPS: usize = 4;

/// The warps that share a cluster tile.
pub const WARPS: usize = CLUSTER as usize * THREADS / warp::LANES as usize;

/// The words of all verdicts.
pub fn words(layout: Layout) -> usize {
    of_cluster_tile(layout.cluster_tiles())
}

/// Where those of the `nth` cluster tile start.
#[inline(always)]
pub fn of_cluster_tile(nth: usize) -> usize {
    OF_WARPS + nth * WARPS
}

/// Where the first warp of a `tile` gives its verdict, which is 0 if it has certified all its cells.
#[inline(always)]
pub fn place(layout: Layout, Tile { product, row, col }: Tile) -> usize {
    let (row, rank) = (row / CLUSTER as usize, row % CLUSTER as usize);
    of_cluster_tile((product * layout.down + row) * layout.across + col)
        + rank * (WARPS / CLUSTER as usize)
}

/// Whether so many tiles are `ruled_out` that the rest would not pay for the planes. None is certified then.
#[inline(always)]
pub fn is_hopeless(layout: Layout, ruled_out: u32) -> bool {
    2 * ruled_out as usize > layout.cluster_tiles()
}

/// Whether the cluster tile around a `tile` is certified. `four` reads the nth four of the words.
#[inline(always)]
pub fn is_certified(layout: Layout, tile: Tile, four: impl Fn(usize) -> [u32; 4]) -> bool {
    let first = place(layout, Tile { row: tile.row - tile.row % CLUSTER as usize, ..tile }) / 4;
    (first..first + WARPS / 4).flat_map(four).fold(0, |any, word| any | word) == 0
}
