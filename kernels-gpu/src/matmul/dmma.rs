//! f64 on the tensor cores, where an H100 has twice the speed of its f64 units.
//!
//! This is [`mma`](super::mma) with the start and the end of [`strided`](super::strided). The
//! instruction, which NVIDIA calls DMMA, rounds as fused multiply-adds do, so nothing need be split or
//! guarded. It is also slow enough that all can be copied and loaded value by value, and so one
//! loop serves every layout.
//!
//! ```text
//! block: one slice of k, for a tile of one result      warp: an eighth of that tile
//! ```
//!
//! Still no faster than the hardware's f64. [`ozaki`](super::ozaki) goes beyond that.
//! Try it: `cargo run --release -- matmul 4000 --dtype f64 --kernel dmma`

use core::array;

use warpsmith_device::ampere::mma;
use warpsmith_device::prelude::*;
use warpsmith_device::{Lattice, pin};

use super::collective::multistage::{DEEP_STAGES, pipeline_to_registers};
use super::collective::output::{Output, Outputs, each_cell};
use super::collective::problem::{Input, Inputs, general_kernel};
use super::collective::split_k::SplitK;
use super::collective::thread_map::THREADS;
use super::collective::tile_loader::Window;
use super::collective::tile_scheduler::{Tile, TileScheduler};
use super::collective::warp_tile::{WARPS, WarpTile, position};
use crate::Tiling;

/// The block moves along k by this much.
const BK: usize = 2 * mma::K_OF_F64;
const BLOCK: Dim3 = Dim3::x(THREADS as u32);

/// A row for each k, with that value of every *line*: of the tile's rows of A, and then of its columns of
/// B. Half a warp loads 4 k of 4 lines, which the padding spreads over all the banks. It may store all 16 k of
/// one line, and so every fourth row starts one place later than those before it.
pub type Stages<const PITCH: usize> = SharedTile<f64, { DEEP_STAGES * BK }, PITCH>;

/// The width of the stages for a kernel's tile.
pub const fn pitch(SplitK { tiling: Tiling { tile: (rows, cols), .. }, .. }: SplitK) -> usize {
    rows + cols + 4
}

/// The tile in which a warp's share is so many products down and across.
const fn tile(down: usize, across: usize) -> (usize, usize) {
    (WARPS.0 * down * mma::M, WARPS.1 * across * mma::N)
}

macro_rules! kernels {
    ($($name:ident, $split_k:ident: $down:literal by $across:literal, $arch:literal, $blocks:literal;)*) => {$(
        #[doc = concat!("The tiles and steps of [`", stringify!($name), "()`].")]
        pub const $split_k: SplitK =
            SplitK { tiling: Tiling { tile: tile($down, $across), block: BLOCK }, step: BK, least_depth: 64 };

        general_kernel! {
            /// D = alpha * A * B + beta * C + bias
            #[kernel(arch = $arch, block = BLOCK, blocks_per_sm = $blocks)]
            fn $name<f64>(inputs, outputs, stages: Stages<{ pitch($split_k) }>) {
                multiply::<$down, $across, _>(inputs, outputs, stages, |_| true);
            }
        }
    )*};
}

kernels! {
    dmma_128x64, FOR_AMPERE: 4 by 2, "sm_80", 1;
    dmma_128x128, LARGE: 4 by 4, "sm_90a", 1;
    dmma_64x64, SMALL: 2 by 2, "sm_90a", 2;
    dmma_32x32, TINY: 1 by 1, "sm_90a", 4;
}

type Accumulators<const DOWN: usize, const ACROSS: usize> = [[[f64; 4]; ACROSS]; DOWN];

/// Computes those of this block's tiles that are wanted, in a grid of any length.
#[inline(always)]
pub(crate) fn multiply<const DOWN: usize, const ACROSS: usize, const PITCH: usize>(
    inputs: Inputs<f64>,
    outputs: Outputs<f64>,
    stages: Stages<PITCH>,
    is_wanted: impl Fn(Tile) -> bool,
) {
    let (size, (rows, cols)) = ((inputs.a.rows(), inputs.b.cols()), tile(DOWN, ACROSS));
    let tiles = TileScheduler::of_products(inputs.count(), size, (rows, cols), 1);
    for turn in tiles.turns() {
        let tile = tiles.tile(turn);
        if !is_wanted(tile) {
            continue;
        }
        let acc: Accumulators<DOWN, ACROSS> =
            mainloop(inputs.get(tile.product), (tile.row * rows, tile.col * cols), stages);
        // Pinned, the tile's place is worked out again, and takes no registers meanwhile.
        let tile = tiles.tile(pin(turn));
        store(&acc, outputs.get(tile.product), (tile.row * rows, tile.col * cols));
        thread::sync_threads(); // Nobody fetches the next tile until all have finished reading.
    }
}

/// This thread's sums, for the tile whose first cell is (`top`, `left`). For the whole block.
#[inline(always)]
fn mainloop<const DOWN: usize, const ACROSS: usize, const PITCH: usize>(
    Input { a, b, terms }: Input<f64>,
    (top, left): (usize, usize),
    stages: Stages<PITCH>,
) -> Accumulators<DOWN, ACROSS> {
    let (mut acc, (rows, cols)) = ([[[0.0; 4]; ACROSS]; DOWN], tile(DOWN, ACROSS));
    let (warp, lane) =
        (WarpTile::of_this_warp((DOWN, ACROSS)), thread::thread_idx_x() as usize % 32);
    // Pinned, these stay whole, and all else in the address of a load is a constant in its instruction.
    let [my_k, my_row, my_col] = [lane % 4, warp.top + lane / 4, rows + warp.left + lane / 4]
        .map(|it| pin(it as u32) as usize);
    pipeline_to_registers::<([[[f64; 2]; 2]; DOWN], [[f64; 2]; ACROSS])>(
        (terms, BK),
        #[inline(always)]
        // SAFETY: the two windows fill the stage, and the pipeline waits.
        |k, stage| unsafe {
            let place = |line: usize, k: usize| (stages, stage * BK + k, line + k / 4);
            Window::new(a, (top, k), (rows, BK)).start_along_memory(place);
            Window::new(b.transposed(), (left, k), (cols, BK))
                .start_along_memory(|line, k| place(rows + line, k));
        },
        #[inline(always)]
        |stage, half| {
            // SAFETY: the warp's lines are inside the tile.
            let load = |line: usize, k: usize| unsafe {
                stages.get_unchecked(stage * BK + k + my_k, line + k / 4)
            };
            let ks = [0, 4].map(|k| half * mma::K_OF_F64 + k);
            let of_b = |j| ks.map(|k| load(my_col + j * mma::N, k));
            let of_a = |i| ks.map(|k| [0, 8].map(|down| load(my_row + i * mma::M + down, k)));
            let ys = array::from_fn(of_b);
            (array::from_fn(of_a), ys)
        },
        #[inline(always)]
        |(xs, ys)| {
            for (acc, &x) in acc.iter_mut().zip(&xs) {
                for (sum, &y) in acc.iter_mut().zip(&ys) {
                    // SAFETY: the whole warp is here.
                    *sum = unsafe { mma::multiply_f64(x, y, *sum) };
                }
            }
        },
    );
    acc
}

/// Four lanes have 64 bytes of a row between them, so the stores need no staging.
#[inline(always)]
fn store<const DOWN: usize, const ACROSS: usize>(
    acc: &Accumulators<DOWN, ACROSS>,
    output: Output<f64>,
    (top, left): (usize, usize),
) {
    let warp = WarpTile::of_this_warp((DOWN, ACROSS));
    for (i, acc) in acc.iter().enumerate() {
        let corner = |j| {
            let (row, col) = position((i, j), 0);
            (top + warp.top + row, left + warp.left + col)
        };
        // Two products at a time wait for C only once.
        let (twos, odd) = acc.as_chunks::<2>();
        for (j, two) in twos.iter().enumerate() {
            let sums = each_cell(|half, nth| two[nth / 2][2 * half + nth % 2]);
            output.store(Lattice::<2, 4, 2> { corner: corner(2 * j), apart: (8, 8) }, sums);
        }
        if let [last] = odd {
            let sums = each_cell(|half, nth| last[2 * half + nth]);
            output.store(Lattice::<2, 2, 2> { corner: corner(ACROSS - 1), apart: (8, 8) }, sums);
        }
    }
}
