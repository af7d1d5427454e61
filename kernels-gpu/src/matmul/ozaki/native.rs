//! Computes the tiles that the guard has not certified.

use warpsmith_device::prelude::*;
use warpsmith_device::{Batch, BatchMut};

use super::layout::Layout;
use super::verdicts::is_certified;
use crate::matmul::collective::output::{Coefficients, Outputs};
use crate::matmul::collective::problem::Inputs;
use crate::matmul::collective::split_k::Slices;
use crate::matmul::collective::tile_scheduler::{Tile, TileScheduler};
use crate::matmul::collective::tile_shape::{BM, BN};
use crate::matmul::dmma::{self, LARGE, Stages};

const _: () = assert!(LARGE.tiling.tile.0 == BM && LARGE.tiling.tile.1 == BN / 2);

/// The launch for results of this `size`.
pub fn launch(layout: Layout, size: (usize, usize)) -> Launch {
    let tiles = TileScheduler::of_products(layout.products, size, LARGE.tiling.tile, 1);
    Launch { grid: tiles.grid(u32::MAX), block: LARGE.tiling.block }
}

/// D = alpha * A * B + beta * C + bias, in those tiles.
#[kernel(arch = "sm_90a", block = LARGE.tiling.block, blocks_per_sm = 1)]
pub fn ozaki_native(
    a: Batch<f64>,
    b: Batch<f64>,
    layout: Layout,
    verdicts: Vector<u32>,
    d: BatchMut<f64>,
    c: Batch<f64>,
    bias: Batch<f64>,
    coefficients: Coefficients<f64>,
    #[shared] stages: Stages<{ dmma::pitch(LARGE) }>,
) {
    let inputs = Inputs { a, b, slices: Slices { count: 1, depth: a.cols() } };
    let is_wanted = |tile: Tile| {
        !is_certified(layout, Tile { col: tile.col / 2, ..tile }, |nth| {
            verdicts.get_run_or_zero(nth)
        })
    };
    dmma::multiply::<4, 4, _>(inputs, Outputs { d, c, bias, coefficients }, stages, is_wanted);
}
