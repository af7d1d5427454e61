//! Makes each sum from its remainders, undoes the scales, and stores D.
//!
//! ```text
//! block: 16 columns of a tile      thread: 8 of the cells that the same thread had in the product
//! ```

use core::array;

use warpsmith_device::hopper::wgmma;
use warpsmith_device::prelude::*;
use warpsmith_device::{Batch, BatchMut, Lattice};

use super::layout::{Layout, RUNS, Run, THREADS};
use super::moduli;
use super::scales::{Scale, exponent_of, power_of_two};
use super::verdicts::is_certified;
use crate::matmul::collective::output::{Coefficients, Outputs, each_cell};
use crate::matmul::collective::tile_scheduler::Tile;
use crate::matmul::collective::tile_shape::{BM, BN, CLUSTER};

const BLOCK: Dim3 = Dim3::x(THREADS as u32);

/// The launch.
pub fn launch(layout: Layout) -> Launch {
    let rows = layout.products * layout.down * CLUSTER as usize;
    Launch::per_tile((rows, layout.across * RUNS), (1, 1), BLOCK)
}

/// D = alpha * A * B + beta * C + bias, in the certified tiles.
///
/// # Safety
/// All must have the lengths that the `layout` gives, and the launch must be its own.
#[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 2)]
pub unsafe fn ozaki_join(
    layout: Layout,
    scales: Vector<Scale>,
    verdicts: Vector<u32>,
    remainders: Vector<Run>,
    d: BatchMut<f64>,
    c: Batch<f64>,
    bias: Batch<f64>,
    coefficients: Coefficients<f64>,
) {
    let (rows, run) = ((layout.down * CLUSTER as usize).max(1), grid::block_col() % RUNS);
    let (product, row) = (grid::block_row() / rows, grid::block_row() % rows);
    let tile = Tile { product, row, col: grid::block_col() / RUNS };
    if product >= layout.products
        || !is_certified(layout, tile, |nth| verdicts.get_run_or_zero(nth))
    {
        return;
    }
    let (down, across) = wgmma::position(thread::thread_idx_x() as usize, run * size_of::<Run>());
    let cells = Lattice::<2, 4, 2> {
        corner: (tile.row * BM + down, tile.col * BN + across),
        apart: (8, 8),
    };
    // SAFETY: the tile is one of the layout's.
    let (planes, of_rows, of_cols): ([Run; moduli::COUNT], [f64; 2], [f64; 4]) = unsafe {
        let unscale = |line| {
            power_of_two(-exponent_of(scales.get_unchecked(product * layout.lines() + line)[0]))
        };
        (
            array::from_fn(|modulus| {
                remainders.get_unchecked(layout.my_remainders(tile, modulus, run))
            }),
            array::from_fn(|i| unscale(cells.cell(i, 0).0)),
            array::from_fn(|j| unscale(layout.line_of_b(cells.cell(0, j).1))),
        )
    };
    let sums = each_cell(
        #[inline(always)]
        |i, j| {
            // A word has two neighbours in each of two rows.
            let remainder =
                |modulus: usize| (planes[modulus][j / 2] >> (16 * i + 8 * (j % 2))) as u8;
            moduli::join(array::from_fn(remainder)) * of_rows[i] * of_cols[j]
        },
    );
    Outputs { d, c, bias, coefficients }.get(product).store(cells, sums);
}
