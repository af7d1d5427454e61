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

use warpsmith_device::prelude::*;

use super::tile_shape::{BLOCK, BM, BN, CLUSTER};

/// The height of a rasterisation group, in cluster tiles.
const GROUP: u32 = 8;

/// The tiles of a result. It has fewer than 2^31 of them, or no memory would hold it.
#[derive(Clone, Copy)]
pub struct TileScheduler {
    cluster_rows: u32,
    cols: u32,
}

impl TileScheduler {
    /// The tiles of an m x n result.
    #[inline(always)]
    pub fn new(m: usize, n: usize) -> Self {
        let cluster_rows = m.div_ceil(BM * CLUSTER as usize) as u32;
        Self { cluster_rows, cols: n.div_ceil(BN) as u32 }
    }

    /// The launch that takes them, on a card with so many SMs. It has no more clusters than it
    /// needs for the fewest rounds, so each round takes a neater patch of C.
    pub fn launch(self, sms: u32) -> Launch {
        // A plan is made before anybody asks whether its result fits the memory.
        let cluster_tiles = self.cluster_rows.saturating_mul(self.cols);
        let rounds = cluster_tiles.div_ceil(sms.div_ceil(CLUSTER)).max(1);
        let clusters = cluster_tiles.div_ceil(rounds);
        Launch { grid: Dim3::x(clusters * CLUSTER), block: BLOCK }
    }

    #[inline(always)]
    fn cluster_tiles(self) -> u32 {
        self.cluster_rows * self.cols
    }

    /// The (row, column) of each of this block's tiles. One of the last may lie below C.
    #[inline(always)]
    pub fn of_this_block(self) -> impl Iterator<Item = (usize, usize)> {
        let (block, clusters) = (thread::block_idx_x(), thread::grid_dim_x() / CLUSTER);
        let cluster_tiles = grid::steps(
            (block / CLUSTER) as usize,
            self.cluster_tiles() as usize,
            clusters as usize,
        );
        cluster_tiles.map(move |nth| {
            let (cluster_row, col) = self.place_of(nth as u32);
            ((cluster_row * CLUSTER + block % CLUSTER) as usize, col as usize)
        })
    }

    /// The bounds on the divisors change no result. They show the compiler that nothing can panic.
    #[inline(always)]
    fn place_of(self, nth: u32) -> (u32, u32) {
        let per_group = (GROUP * self.cols).max(1);
        let (top, within) = (nth / per_group * GROUP, nth % per_group);
        let height = (self.cluster_rows - top).clamp(1, GROUP);
        (top + within % height, within / height)
    }
}
