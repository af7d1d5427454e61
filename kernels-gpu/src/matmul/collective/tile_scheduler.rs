//! Which block computes which tile of C, and when.
//!
//! The kernels are *persistent*: there is one block on each SM, and it takes tile after tile, so
//! the loads for its next tile run while it stores the last. A cluster takes a cluster tile, whose
//! tiles share their columns of B. Cluster tiles are numbered down the columns of a *rasterisation
//! group*:
//!
//! ```text
//!    0   8  16  24 ...      Those in work at one time then form a near square, whose rows of A
//!    1   9  17  25          and columns of B come from memory once and are shared through the
//!    :                      L2 cache.
//!    7  15  23  31
//!   --- next group ---
//! ```
//!
//! The products of a batch follow one another.

use warpsmith_device::pin;
use warpsmith_device::prelude::*;

use super::tile_shape::{BLOCK, BM, BN, CLUSTER};

/// The height of a rasterisation group, in cluster tiles.
const GROUP: u32 = 8;

/// The tiles of some results. There must be fewer than 2^31.
#[derive(Clone, Copy)]
pub struct TileScheduler {
    products: u32,
    cluster_rows: u32,
    cols: u32,
    cluster: u32,
}

/// One block's work for a while.
#[derive(Clone, Copy)]
pub struct Tile {
    /// Whose result it is in.
    pub product: usize,
    /// Its row among the tiles. One of a cluster's may lie below the result.
    pub row: usize,
    /// Its column.
    pub col: usize,
}

impl TileScheduler {
    /// The tiles of one m x n result, in the [usual shape](super::tile_shape).
    #[inline(always)]
    pub fn new(m: usize, n: usize) -> Self {
        Self::of_products(1, (m, n), (BM, BN), CLUSTER)
    }

    /// The tiles of (`rows`, `cols`) of so many `products`, for clusters of so many blocks.
    #[inline(always)]
    pub fn of_products(
        products: usize,
        (m, n): (usize, usize),
        (rows, cols): (usize, usize),
        cluster: u32,
    ) -> Self {
        let cluster_rows = m.div_ceil(rows * cluster as usize) as u32;
        Self { products: products as u32, cluster_rows, cols: n.div_ceil(cols) as u32, cluster }
    }

    /// The launch of the usual blocks, on a card with so many SMs.
    pub fn launch(self, sms: u32) -> Launch {
        Launch { grid: self.grid(sms), block: BLOCK }
    }

    /// The grid for a card that holds so many `blocks` at a time. It has no more clusters than it
    /// needs for the fewest rounds, so each round takes a neater patch of C.
    pub fn grid(self, blocks: u32) -> Dim3 {
        // A plan is made before anybody asks whether its result fits the memory.
        let cluster_tiles =
            self.cluster_rows.saturating_mul(self.cols).saturating_mul(self.products);
        let rounds = cluster_tiles.div_ceil(blocks.div_ceil(self.cluster)).max(1);
        Dim3::x(cluster_tiles.div_ceil(rounds) * self.cluster)
    }

    /// The numbers of this block's cluster tiles, for [`tile`](Self::tile).
    #[inline(always)]
    pub fn turns(self) -> impl Iterator<Item = u32> {
        let cluster = self.cluster.max(1);
        let (first, clusters) = (thread::block_idx_x() / cluster, thread::grid_dim_x() / cluster);
        let end = self.products * self.cluster_rows * self.cols;
        core::iter::successors(Some(first), move |turn| Some(turn + clusters))
            .take_while(move |&turn| turn < end)
    }

    /// The (row, column) of each of this block's tiles.
    #[inline(always)]
    pub fn of_this_block(self) -> impl Iterator<Item = (usize, usize)> {
        self.turns().map(move |turn| self.tile(turn)).map(|tile| (tile.row, tile.col))
    }

    /// This block's tile in one of its [`turns`](Self::turns). The bounds on the divisors change no
    /// result. They show the compiler that nothing can panic.
    #[inline(always)]
    pub fn tile(self, turn: u32) -> Tile {
        // Unpinned, the reciprocals of the divisors would be held from tile to tile.
        let (cluster_rows, cols) = (pin(self.cluster_rows), pin(self.cols));
        let per_product = (cluster_rows * cols).max(1);
        let product = if self.products > 1 { turn / per_product } else { 0 };
        let (nth, per_group) = (turn - product * per_product, (GROUP * cols).max(1));
        let (top, within) = (nth / per_group * GROUP, nth % per_group);
        let height = (cluster_rows - top).clamp(1, GROUP);
        let row =
            (top + within % height) * self.cluster + thread::block_idx_x() % self.cluster.max(1);
        Tile { product: product as usize, row: row as usize, col: (within / height) as usize }
    }
}
