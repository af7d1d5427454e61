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

use super::collective::multistage::{STAGES, pipeline};
use super::collective::thread_map::THREADS;
use super::collective::tile_loader::{Team, Window};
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

/// The padding spreads the 8 rows of a load over all the banks.
type StagesOfA<T> = SharedTile<T, { STAGES * BM }, { BK + 8 }>;
type StagesOfB<T> = SharedTile<T, { STAGES * BK }, { BN + 8 }>;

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

#[inline(always)]
fn multiply<T: Half>(
    (a, a_stages): (Matrix<T>, StagesOfA<T>),
    (b, b_stages): (Matrix<T>, StagesOfB<T>),
    c: MatrixMut<T>,
) {
    let (top, left) = (grid::block_row() * BM, grid::block_col() * BN);
    let warp_tile = WarpTile::of_this_warp((DOWN, ACROSS));
    let mut acc: Accumulators = [[[0.0; 4]; ACROSS]; DOWN];
    let (a_window, b_window) =
        (|k| Window::new(a, (top, k), (BM, BK)), |k| Window::new(b, (k, left), (BK, BN)));
    if a.cols().is_multiple_of(8) && b.cols().is_multiple_of(8) {
        pipeline(
            Team::Block,
            (0..a.cols(), BK),
            #[inline(always)]
            // SAFETY: the windows fit the stage and start on multiples of 8, and `pipeline` waits.
            |k, stage| unsafe {
                a_window(k).start::<8, _>(|row, col| (a_stages, stage * BM + row, col));
                b_window(k).start::<8, _>(|row, col| (b_stages, stage * BK + row, col));
            },
            #[inline(always)]
            // SAFETY: the block is whole warps, and all take the same steps.
            |stage| unsafe { add_step(&mut acc, warp_tile, (a_stages, b_stages), stage) },
        );
    } else {
        // No copy is as narrow as one value, so rows that are not aligned pass through registers.
        pipeline(
            Team::Block,
            (0..a.cols(), BK),
            #[inline(always)]
            |k, stage| {
                a_window(k).move_now(a_stages, stage * BM);
                b_window(k).move_now(b_stages, stage * BK);
            },
            #[inline(always)]
            // SAFETY: the block is whole warps, and all take the same steps.
            |stage| unsafe { add_step(&mut acc, warp_tile, (a_stages, b_stages), stage) },
        );
    }
    for (i, acc) in acc.iter().enumerate() {
        for (j, acc) in acc.iter().enumerate() {
            for (half, &pair) in acc.as_chunks::<2>().0.iter().enumerate() {
                let (down, across) = position((i, j), half);
                let (row, col) = (top + warp_tile.top + down, left + warp_tile.left + across);
                c.set_run_if_inside(row, col, T::pair(pair));
            }
        }
    }
}

/// # Safety
/// For a whole warp.
#[inline(always)]
unsafe fn add_step<T: Half>(
    acc: &mut Accumulators,
    warp_tile: WarpTile,
    (a, b): (StagesOfA<T>, StagesOfB<T>),
    stage: usize,
) {
    // A load takes 16 x 16 values. This lane names one half of one of their rows.
    let lane = thread::thread_idx_x() as usize % 32;
    let (row, col) = (lane % 16, lane / 16 * 8);
    for k in grid::steps(0, BK, mma::K) {
        // SAFETY: the whole warp is here, and every row is inside the stage and aligned.
        unsafe {
            let xs: [[u32; 4]; DOWN] = array::from_fn(|i| {
                mma::load_matrices((a, stage * BM + warp_tile.top + 16 * i + row, k + col))
            });
            // B lies row by row, and a product wants its columns. Each load serves two products.
            let ys: [[u32; 4]; ACROSS / 2] = array::from_fn(|j| {
                mma::load_matrices_transposed((
                    b,
                    stage * BK + k + row,
                    warp_tile.left + 16 * j + col,
                ))
            });
            for (acc, &x) in acc.iter_mut().zip(&xs) {
                for (sum, &y) in acc.iter_mut().zip(ys.as_flattened().as_chunks().0) {
                    *sum = mma::multiply::<T>(x, y, *sum);
                }
            }
        }
    }
}
