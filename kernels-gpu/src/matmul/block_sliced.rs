//! Split-K: share a tile's sums among blocks.
//!
//! In `pipelined`, a C of 256 x 256 is two tiles, so 130 of an H100's 132 SMs have nothing to do,
//! however long k is. Here k is cut into slices, and each tile has a block for every slice. A block
//! stores a *partial result*, a matrix like C, and a second kernel adds those up.
//!
//! ```text
//! block: one slice of k, for a 128 x 256 tile of C      thread: as in `pipelined`
//! ```
//!
//! Atomics would save the second kernel, but then the order of the additions, and so the last bits
//! of C, would change from run to run.
//!
//! Still slow: where k is short too, the partial results cost more than the product. `warp_sliced`
//! fixes that.
//! Try it: `cargo run --release -- matmul 256 256 65536 --kernel block-sliced`

use warpsmith_device::prelude::*;

use super::collective::accumulators::Accumulators;
use super::collective::simt::{self, BK, StagesOfA, StagesOfB, TN};
use super::collective::split_k::{Share, SplitK};

/// A slice is at least eight steps.
pub const SPLIT_K: SplitK = SplitK { tiling: simt::TILING, step: BK, least_depth: 8 * BK };

/// Gives each slice of `depth` terms its partial result. A single one is C itself.
#[kernel(arch = "sm_80", block = SPLIT_K.tiling.block, blocks_per_sm = 1)]
pub fn block_sliced(
    a: Matrix<f32>,
    b: Matrix<f32>,
    depth: usize,
    partials: VectorMut<f32>,
    #[shared] a_stages: StagesOfA,
    #[shared] b_stages: StagesOfB,
) {
    let Share { result, top, left, terms } = SPLIT_K.share_of_this_block(a, b, depth, partials);
    let acc: Accumulators<TN> = simt::mainloop((a, a_stages), (b, b_stages), (top, left), terms);
    acc.store(result, top, left);
}

crate::deprecated::aliases!(block_sliced);
