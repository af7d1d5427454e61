//! A side step: fit the tile to the shape.
//!
//! A tile of `block_sliced` is so large that a C of a million cells has only 32, and a C of 100
//! columns leaves more than half of each empty. Split-K helps only if k is long. Here a tile is a
//! quarter as wide, so there are four times as many, and an SM holds two at a time.
//!
//! ```text
//! block: one slice of k, for a 128 x 64 tile of C      thread: 2 x 1 patches of 4 x 4 cells
//! ```
//!
//! The price is that each value read from shared memory serves half as many accumulators. No tile
//! is the best for every shape, which is why cuBLAS has dozens.
//! Try it: `cargo run --release -- matmul 1024 1024 128 --kernel narrow`

use warpsmith_device::prelude::*;

use super::collective::accumulators::Accumulators;
use super::collective::multistage::STAGES;
use super::collective::simt::{self, BM, PITCH};
use super::collective::split_k::{Share, SplitK};
use super::collective::thread_map::{SIDE, THREADS};
use crate::Tiling;

const TN: usize = 4;
const BN: usize = SIDE * TN;
/// It takes so deep a step to give each thread a quad of B to fetch.
const BK: usize = 16;

/// A slice is at least four steps.
pub const SPLIT_K: SplitK = SplitK {
    tiling: Tiling { tile: (BM, BN), block: Dim3::x(THREADS as u32) },
    step: BK,
    least_depth: 4 * BK,
};

/// Gives each slice of `depth` terms its partial result. A single one is C itself.
#[kernel(arch = "sm_80", block = SPLIT_K.tiling.block, blocks_per_sm = 2)]
pub fn narrow(
    a: Matrix<f32>,
    b: Matrix<f32>,
    depth: usize,
    partials: VectorMut<f32>,
    #[shared] a_stages: SharedTile<f32, { STAGES * BK }, PITCH>,
    #[shared] b_stages: SharedTile<f32, { STAGES * BK }, BN>,
) {
    let Share { result, top, left, terms } = SPLIT_K.share_of_this_block(a, b, depth, partials);
    let acc: Accumulators<TN> = simt::mainloop((a, a_stages), (b, b_stages), (top, left), terms);
    acc.store(result, top, left);
}

crate::deprecated::aliases!(SPLIT_K);
