//! A general product with no tiles and no shared memory: each thread computes a *patch* of 4 x 4 cells.
//!
//! A batch of small matrices fills no tile, and `dots` spends two loads on each multiply-add. This
//! numbers the patches of all results in one row, and deals them out. Neighbours in a warp need the same
//! rows and columns, and the L1 cache does the sharing.
//!
//! ```text
//! warp: two results of 16 x 16, or half of one of 32 x 32      thread: 8 loads for 64 multiply-adds
//! ```
//!
//! Try it: `cargo run --release -- matmul 16 --batch 65536 --kernel patches`

use warpsmith_device::Lattice;
use warpsmith_device::prelude::*;

use super::collective::output::each_cell;
use super::collective::problem::{Input, general_kernel};
use super::collective::split_k::SplitK;
use crate::Tiling;

/// The rows of a patch, its columns, and the terms of a step.
const SIDE: usize = 4;

/// The patches and steps.
pub const SPLIT_K: SplitK = SplitK {
    tiling: Tiling { tile: (SIDE, SIDE), block: Dim3::x(128) },
    step: SIDE,
    least_depth: 8 * SIDE,
};

type Patch = [[f32; SIDE]; SIDE];

/// The launch for so many `products` of m x n.
pub fn launch(products: usize, (m, n): (usize, usize)) -> Launch {
    let patches = products.saturating_mul(m.div_ceil(SIDE)).saturating_mul(n.div_ceil(SIDE));
    Launch::per_element(patches, SPLIT_K.tiling.block)
}

general_kernel! {
    /// D = alpha * A * B + beta * C + bias
    #[kernel(block = SPLIT_K.tiling.block, blocks_per_sm = 5)]
    fn patches(inputs, outputs) {
        let (down, across) = (outputs.d.rows().div_ceil(SIDE), outputs.d.cols().div_ceil(SIDE));
        for nth in grid::stride(inputs.count() * down * across) {
            let (line, left) = (nth / across.max(1), nth % across.max(1) * SIDE);
            let (product, top) = (line / down.max(1), line % down.max(1) * SIDE);
            let (Input { a, b, terms }, mut sums) = (inputs.get(product), [[0.0; SIDE]; SIDE]);
            for k in grid::steps(terms.start, terms.end, SIDE) {
                let (xs, ys) = (load(a, (top, k)), load(b, (k, left)));
                for term in 0..SIDE {
                    sums = each_cell(|i, j| fma(xs[i][term], ys[term][j], sums[i][j]));
                }
            }
            outputs.get(product).store(at((top, left)), sums);
        }
    }
}

/// Reads a patch along the memory, whichever way that runs.
#[inline(always)]
fn load(from: StridedMatrix<f32>, (row, col): (usize, usize)) -> Patch {
    if from.strides().1 <= from.strides().0 {
        return from.get_lattice(at((row, col)));
    }
    let turned = from.transposed().get_lattice(at((col, row)));
    each_cell(|i, j| turned[j][i])
}

#[inline(always)]
fn at(corner: (usize, usize)) -> Lattice<SIDE, SIDE, SIDE> {
    Lattice { corner, apart: (1, 0) }
}
