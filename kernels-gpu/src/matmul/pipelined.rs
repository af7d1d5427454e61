//! Fetch while multiplying.
//!
//! In `vectorized`, a block fetches a step, waits for it, and only then multiplies. Here shared
//! memory holds a *pipeline* of several steps, in *stages*, and copies that run in the background
//! fill the later stages while the block multiplies the first. That takes Ampere's `cp.async`.
//!
//! ```text
//! copies     | step 0 | step 1 | step 2 | step 3 |        Every later kernel has this loop, so it
//! multiplies                   | step 0 | step 1 | ...    lives in `collective/multistage.rs`.
//! ```
//!
//! With no wait to fill, an SM needs no second block. So a thread gets twice the registers, and
//! each value that it reads serves more accumulators.
//!
//! ```text
//! block: a 128 x 256 tile of C      thread: 2 x 4 patches of 4 x 4 cells, 64 apart both ways
//! ```
//!
//! Still slow: a small C has fewer tiles than the card has SMs. `block_sliced` fixes that.
//! Try it: `cargo run --release -- check pipelined`

use warpsmith_device::prelude::*;

use super::collective::accumulators::Accumulators;
use super::collective::simt::{self, BM, BN, StagesOfA, StagesOfB, TN};
pub use super::collective::simt::{BK, TILING};

/// C = A * B
#[kernel(arch = "sm_80", block = TILING.block, blocks_per_sm = 1)]
pub fn pipelined(
    a: Matrix<f32>,
    b: Matrix<f32>,
    c: MatrixMut<f32>,
    #[shared] a_stages: StagesOfA,
    #[shared] b_stages: StagesOfB,
) {
    let (top, left) = (grid::block_row() * BM, grid::block_col() * BN);
    let acc: Accumulators<TN> =
        simt::mainloop((a, a_stages), (b, b_stages), (top, left), 0..a.cols());
    acc.store(c, top, left);
}
