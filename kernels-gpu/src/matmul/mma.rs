//! Let the tensor cores multiply.
//!
//! In `pipelined`, an instruction is one multiply-add for each lane of a warp. Here it is a whole
//! *product* of 16 x 16 by 16 x 8, which the warp's lanes hold between them: 64 times the work. The
//! price is that A and B are 16-bit floats. The accumulators are still f32, and are rounded once,
//! in C.
//!
//! `ldmatrix` reads shared memory and deals the values out as the tensor cores want them. Each lane
//! names the start of one row of 8, and nobody needs to know which lane ends up with what.
//!
//! ```text
//! block: a 128 x 256 tile of C      warp: 64 x 64 of that tile, or 4 x 8 products
//! ```
//!
//! Still slow: the threads spend instructions on every byte that they move. `wgmma` fixes that.
//! Try it: `cargo run --release -- matmul 4000 --dtype bf16 --kernel mma`

use core::array;

use warpsmith_device::ampere::mma;
use warpsmith_device::prelude::*;
use warpsmith_device::{Bf16, F16, Half};

use super::collective::multistage::{DEEP_STAGES, pipeline_to_registers};
use super::collective::thread_map::THREADS;
use super::collective::tile_loader::Window;
use super::collective::warp_tile::{WARPS, WarpTile, position};
use crate::Tiling;

/// A warp's share of the tile is so many products down and across.
const DOWN: usize = 4;
const ACROSS: usize = 8;
const BM: usize = WARPS.0 * DOWN * mma::M;
const BN: usize = WARPS.1 * ACROSS * mma::N;
/// The block moves along k by this much.
pub const BK: usize = 32;

/// A block for each tile.
pub const TILING: Tiling = Tiling { tile: (BM, BN), block: Dim3::x(THREADS as u32) };

type StagesOfA<T> = SharedTile<T, { DEEP_STAGES * BM }, BK>;
type StagesOfB<T> = SharedTile<T, { DEEP_STAGES * BK }, BN>;

/// Where a tile keeps the value at (`row`, `col`). Each row has its runs of 8 in another order, which
/// spreads the 8 rows of a load over all the banks. Padding would too, but it breaks up the copies.
#[inline(always)]
fn swizzled<T: Half, const ROWS: usize, const COLS: usize>(
    tile: SharedTile<T, ROWS, COLS>,
    row: usize,
    col: usize,
) -> (SharedTile<T, ROWS, COLS>, usize, usize) {
    (tile, row, col ^ (8 * if COLS < 64 { row / 2 % 4 } else { row % 8 }))
}

macro_rules! kernels {
    ($($name:ident: $half:ty;)*) => {$(
        /// C = A * B
        #[kernel(arch = "sm_80", block = TILING.block, blocks_per_sm = 1)]
        pub fn $name(
            a: Matrix<$half>,
            b: Matrix<$half>,
            c: MatrixMut<$half>,
            #[shared] a_stages: StagesOfA<$half>,
            #[shared] b_stages: StagesOfB<$half>,
        ) {
            multiply((a, a_stages), (b, b_stages), c);
        }
    )*};
}

kernels! {
    mma_f16: F16;
    mma_bf16: Bf16;
}

type Accumulators = [[[f32; 4]; ACROSS]; DOWN];
/// A warp's share of 16 k: of A, and of B.
type Fragments = ([[u32; 4]; DOWN], [[u32; 4]; ACROSS / 2]);

#[inline(always)]
fn multiply<T: Half>(
    (a, a_stages): (Matrix<T>, StagesOfA<T>),
    (b, b_stages): (Matrix<T>, StagesOfB<T>),
    c: MatrixMut<T>,
) {
    let (top, left) = (grid::block_row() * BM, grid::block_col() * BN);
    let warp_tile = WarpTile::of_this_warp((DOWN, ACROSS));
    let (a_window, b_window) =
        (|k| Window::new(a, (top, k), (BM, BK)), |k| Window::new(b, (k, left), (BK, BN)));
    let (terms, stages) = (a.cols(), (a_stages, b_stages));
    let acc = if a.cols().is_multiple_of(8) && b.cols().is_multiple_of(8) {
        // SAFETY: the windows fit the stage and start on multiples of 8, and the pipeline waits.
        mainloop(
            terms,
            warp_tile,
            stages,
            #[inline(always)]
            |k, stage| unsafe {
                a_window(k).start::<8, _>(|row, col| swizzled(a_stages, stage * BM + row, col));
                b_window(k).start::<8, _>(|row, col| swizzled(b_stages, stage * BK + row, col));
            },
        )
    } else {
        // No copy is as narrow as one value, so rows that are not aligned pass through registers.
        mainloop(
            terms,
            warp_tile,
            stages,
            #[inline(always)]
            |k, stage| {
                a_window(k).move_now(|row, col| swizzled(a_stages, stage * BM + row, col));
                b_window(k).move_now(|row, col| swizzled(b_stages, stage * BK + row, col));
            },
        )
    };

    // A lane's pairs are strewn over 8 rows. A trip through shared memory makes runs of them.
    thread::sync_threads(); // Nobody overwrites a stage until all copies and loads are done.
    let (lane, first_row) = (warp::lane_id() as usize % 32, warp_tile.top / DOWN);
    for (i, acc) in acc.iter().enumerate() {
        for (j, acc) in acc.iter().enumerate() {
            for (half, &pair) in acc.as_chunks::<2>().0.iter().enumerate() {
                let (down, across) = position((0, j), half);
                let (tile, row, col) =
                    swizzled(b_stages, first_row + down, warp_tile.left + across);
                tile.set_run(row, col / 2, T::pair(pair));
            }
        }
        warp::sync_warp(); // Nobody reads until all have written.
        for down in grid::steps(0, mma::M, 32 / ACROSS).map(|down| down + lane / ACROSS) {
            let across = warp_tile.left + lane % ACROSS * 8;
            let (tile, row, col) = swizzled(b_stages, first_row + down, across);
            let run: [T; 8] = tile.get_run(row, col / 8);
            c.set_run_if_inside(top + warp_tile.top + i * mma::M + down, left + across, run);
        }
        warp::sync_warp(); // Nobody writes again until all have read.
    }
}

/// This thread's sums of so many `terms`. For the whole block.
#[inline(always)]
fn mainloop<T: Half>(
    terms: usize,
    warp_tile: WarpTile,
    (a, b): (StagesOfA<T>, StagesOfB<T>),
    fetch: impl FnMut(usize, usize),
) -> Accumulators {
    let mut acc: Accumulators = [[[0.0; 4]; ACROSS]; DOWN];
    // A load takes 16 x 16 values. This lane names one half of one of their rows.
    let lane = thread::thread_idx_x() as usize % 32;
    let (row, col) = (lane % 16, lane / 16 * 8);
    pipeline_to_registers::<Fragments>(
        (0..terms, BK),
        fetch,
        #[inline(always)]
        // SAFETY: the whole warp is here, and every row is inside the stage and aligned.
        |stage, half| unsafe {
            let (k, WarpTile { top, left }) = (half * mma::K, warp_tile);
            let of_a =
                |i| mma::load_matrices(swizzled(a, stage * BM + top + 16 * i + row, k + col));
            // B lies row by row, and a product wants its columns. Each load serves two products.
            let of_b = |j| {
                mma::load_matrices_transposed(swizzled(
                    b,
                    stage * BK + k + row,
                    left + 16 * j + col,
                ))
            };
            (array::from_fn(of_a), array::from_fn(of_b))
        },
        #[inline(always)]
        |(xs, ys)| {
            for (acc, &x) in acc.iter_mut().zip(&xs) {
                for (sum, &y) in acc.iter_mut().zip(ys.as_flattened().as_chunks().0) {
                    // SAFETY: the whole warp is here.
                    *sum = unsafe { mma::multiply::<T>(x, y, *sum) };
                }
            }
        },
    );
    acc
}
