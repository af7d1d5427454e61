//! Share a tile's sums among blocks.
//!
//! In `pipelined`, a C of 256 x 256 is two tiles, so 130 of an H100's 132 SMs have nothing to do,
//! however long k is. Here k is cut into *slices*, and each tile has a block for every slice. A
//! block stores its sums in a *layer*, a matrix like C, and a second kernel adds the layers up.
//!
//! ```text
//! block: one slice of k, for a 128 x 256 tile of C      thread: as in `pipelined`
//! ```
//!
//! Atomics would save the second kernel, but then the order of the additions, and so the last bits
//! of C, would change from run to run.
//!
//! Still slow: where k is short too, the layers cost more than the product. `warp_sliced` fixes that.
//! Try it: `cargo run --release -- matmul 256 256 65536 --kernel block-sliced`

use core::ops::Range;

use warpsmith_device::prelude::*;

use super::pipelined::{self, BK, StagesOfA, StagesOfB, TN};
use super::vectorized::Sums;
use crate::Tiling;

/// A slice is at least eight steps.
pub const SLICING: Slicing = Slicing { tiling: pipelined::TILING, step: BK, least_depth: 8 * BK };

/// Gives each slice of `depth` terms its layer of A * B. A single layer is C itself.
#[kernel(arch = "sm_80", block = SLICING.tiling.block, blocks_per_sm = 1)]
pub fn block_sliced(
    a: Matrix<f32>,
    b: Matrix<f32>,
    depth: usize,
    layers: VectorMut<f32>,
    #[shared] a_stages: StagesOfA,
    #[shared] b_stages: StagesOfB,
) {
    let Share { layer, top, left, terms } = SLICING.share_of_this_block(a, b, depth, layers);
    let sums: Sums<TN> = pipelined::gather((a, a_stages), (b, b_stages), (top, left), terms);
    sums.store(layer, top, left);
}

/// [`add_layers()`] has a thread for each cell, in blocks of this size.
pub const ADDING_BLOCK: Dim3 = Dim3::x(128);

/// C = the sum of the layers, each of which is a row of `layers`.
#[kernel(arch = "sm_80", dependent_launch)]
pub fn add_layers(layers: Matrix<f32>, c: VectorMut<f32>) {
    const AT_A_TIME: usize = 16;
    for cell in grid::stride(c.len()) {
        let mut sum = 0.0;
        for first in grid::steps(0, layers.rows(), AT_A_TIME) {
            let parts: [f32; AT_A_TIME] = layers.get_down_or_zero(first, cell);
            sum = parts.iter().fold(sum, |sum, part| sum + part);
        }
        c.set(cell, sum);
    }
}

/// How a kernel deals tiles and slices out to its blocks.
#[derive(Clone, Copy, Debug)]
pub struct Slicing {
    /// The tiles.
    pub tiling: Tiling,
    /// Slices are whole steps of this many terms.
    pub step: usize,
    /// A shallower slice would not be worth its layer.
    pub least_depth: usize,
}

/// The slices of one product.
#[derive(Clone, Copy, Debug)]
pub struct Slices {
    /// How many there are.
    pub count: usize,
    /// The terms in each but the last.
    pub depth: usize,
}

/// One block's work.
pub(super) struct Share {
    pub layer: MatrixMut<f32>,
    pub top: usize,
    pub left: usize,
    pub terms: Range<usize>,
}

impl Slicing {
    /// About `count` slices of `k` terms: fewer, if they would be too shallow.
    pub fn slices(self, k: usize, count: usize) -> Slices {
        let count = count.min(k / self.least_depth).max(1);
        let depth = k.div_ceil(count).div_ceil(self.step).max(1).saturating_mul(self.step);
        Slices { count: k.div_ceil(depth).max(1), depth }
    }

    /// The launch for an m x n result: the grid of its tiles once for each slice, one below the
    /// other. Blocks that run at the same time then need the same parts of A and B.
    pub fn launch(self, m: usize, n: usize, slices: Slices) -> Launch {
        let (rows, _) = self.tiling.tile;
        self.tiling.launch(m.div_ceil(rows).saturating_mul(rows * slices.count), n)
    }

    #[inline(always)]
    pub(super) fn share_of_this_block(
        self,
        a: Matrix<f32>,
        b: Matrix<f32>,
        depth: usize,
        layers: VectorMut<f32>,
    ) -> Share {
        // Whole steps, whatever the caller passed: the copies of a step must stay aligned.
        let depth = (depth / self.step).max(1) * self.step;
        let last_slice = a.cols().saturating_sub(1) / depth;
        let (slice, top, left) = self.place_of_this_block(a.rows(), last_slice);
        let first = slice * depth;
        let terms = first..first.saturating_add(depth).min(a.cols());
        Share { layer: layers.matrix(slice, a.rows(), b.cols()), top, left, terms }
    }

    /// This block's slice, and the top and left of its tile in a result of `m` rows. A very tall grid
    /// may overhang its `last_slice`, and those blocks get tiles below the result.
    #[inline(always)]
    pub(super) fn place_of_this_block(self, m: usize, last_slice: usize) -> (usize, usize, usize) {
        let (rows, cols) = self.tiling.tile;
        let (row, down) = (grid::block_row(), m.div_ceil(rows).max(1));
        let slice = (row / down).min(last_slice);
        (slice, (row - slice * down) * rows, grid::block_col() * cols)
    }
}
