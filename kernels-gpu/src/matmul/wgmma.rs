//! Let the hardware move the data too.
//!
//! In `mma`, every thread copies, loads and multiplies by turns. On Hopper a block is a small
//! factory, and its threads only give orders. One thread, the *producer*, has the copy engine (TMA)
//! cut tiles out of A and B. Two warpgroups, the *consumers*, have the tensor cores multiply those
//! straight from shared memory. The [`Pipeline`] keeps them in step.
//!
//! ```text
//! block: 128 x 256 tiles of C, one after another      consumer: 64 x 256 of each
//! ```
//!
//! The threads' hands are then free, so they store one tile while the next is multiplied: see
//! [`Epilogue`].
//!
//! Still 16-bit: the result has three digits, at best. `split` gets all of an f32's.
//! Try it: `cargo run --release -- matmul 4000 --dtype bf16`, or `check wgmma`

use warpsmith_device::hopper::tensor_map::TensorMap;
use warpsmith_device::hopper::wgmma::{self, Accumulator, Operand, RowMajor};
use warpsmith_device::prelude::*;
use warpsmith_device::{Bf16, F16, Half};

use super::collective::epilogue::{Epilogue, Staging};
use super::collective::pipeline::{OCTETS_PER_LINE, Pipeline, STAGE_OCTETS, StageBarriers, Stages};
use super::collective::tile_scheduler::TileScheduler;
use super::collective::tile_shape::{BLOCK, BM, BN, CLUSTER};

/// The block moves along k by this much.
pub const BK: usize = 8 * OCTETS_PER_LINE;

/// A tile's rows are 128 bytes, the most that the copy engine can swizzle over the banks.
pub type TilesOfA<T> = TensorMap<T, BM, BK, 128>;
/// So a step of B comes in several pieces, side by side.
pub type PiecesOfB<T> = TensorMap<T, BK, PIECE_COLS, 128>;
const PIECE_COLS: usize = RowMajor::TILE_COLS;
const PIECES_PER_BLOCK: usize = BN / PIECE_COLS / CLUSTER as usize;

macro_rules! kernels {
    ($($name:ident: $half:ty;)*) => {$(
        /// C = A * B, with sums of `k` terms.
        ///
        /// # Safety
        /// `k` must not be zero, and the grid must be a line.
        #[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 1, cluster = CLUSTER)]
        pub unsafe fn $name(
            a: TilesOfA<$half>,
            b: PiecesOfB<$half>,
            k: usize,
            c: MatrixMut<$half>,
            #[shared] stages: Stages,
            #[shared] staging: Staging,
            #[shared] full: StageBarriers,
            #[shared] empty: StageBarriers,
        ) {
            let (tiles, steps) = (TileScheduler::new(c.rows(), c.cols()), k.div_ceil(BK) as u32);
            // SAFETY: both roles go through the same tiles and steps.
            unsafe {
                Pipeline::run(
                    (stages, full, empty),
                    #[inline(always)]
                    |pipeline| produce(pipeline, a, b, (tiles, steps)),
                    #[inline(always)]
                    |pipeline, first_row| consume(pipeline, first_row, Epilogue::new(c, staging), (tiles, steps)),
                );
            }
        }
    )*};
}

kernels! {
    wgmma_f16: F16;
    wgmma_bf16: Bf16;
}

/// No edge needs a thought: whatever lies outside a matrix arrives as zeros.
///
/// # Safety
/// For the pipeline's producer.
#[inline(always)]
unsafe fn produce<T: Half>(
    pipeline: &mut Pipeline,
    a: TilesOfA<T>,
    b: PiecesOfB<T>,
    (tiles, steps): (TileScheduler, u32),
) {
    let first_piece = (thread::block_idx_x() % CLUSTER) as usize * PIECES_PER_BLOCK;
    for (tile_row, tile_col) in tiles.of_this_block() {
        for step in 0..steps {
            let k = (step as usize * BK) as i32;
            // SAFETY: the slabs and pieces lie on multiples of 1024 bytes, and together they fill
            // the stage, as the tiles of a cluster have the same column.
            unsafe {
                let (stage, full) = pipeline.producer_acquire(STAGE_OCTETS);
                a.copy_tile(((tile_row * BM) as i32, k), (stage.array, stage.a), full);
                for nth in 0..PIECES_PER_BLOCK {
                    let col = (first_piece + nth) * PIECE_COLS;
                    let to = (stage.array, stage.b + (col * OCTETS_PER_LINE) as u32);
                    b.copy_tile_to_cluster((k, (tile_col * BN + col) as i32), to, full, CLUSTER);
                }
            }
        }
    }
}

/// # Safety
/// For a whole warpgroup of the pipeline's consumers, whose rows of a tile start at `first_row`.
#[inline(always)]
unsafe fn consume<T: Half>(
    pipeline: &mut Pipeline,
    first_row: u32,
    mut epilogue: Epilogue<T>,
    (tiles, steps): (TileScheduler, u32),
) {
    let mut acc = Accumulator::ZERO;
    // SAFETY: the whole warpgroup is here. A stage is ours until it is released, and nothing
    // touches the accumulators between `begin` and `wait`.
    unsafe {
        for (tile_row, tile_col) in tiles.of_this_block() {
            for step in 0..steps {
                let stage = pipeline.consumer_wait();
                let first = stage.a + first_row * OCTETS_PER_LINE as u32;
                let a = Operand::swizzled::<128, _>(stage.array, first);
                let b = RowMajor::new(stage.array, stage.b, BK as u32);
                wgmma::begin();
                for nth in 0..BK / wgmma::K {
                    // A tile's first product overwrites the accumulators, so they are never zeroed.
                    let accumulate = step > 0 || nth > 0;
                    wgmma::multiply_wide::<T>(&mut acc, a.slice(nth), b.slice(nth), accumulate);
                }
                wgmma::commit();
                epilogue.store_subtile();
                wgmma::wait(&mut acc);
                pipeline.consumer_release(stage);
            }
            epilogue.flush();
            epilogue.begin(acc.registers(), (tile_row * BM, tile_col * BN));
        }
        epilogue.flush();
    }
}
