//! A warpgroup that splits its own 64 rows of A, multiplies them, and stores its cells.
//!
//! It reads the raw values just where its fragments want them, so A's pieces never leave the
//! registers. Shared memory is what limits this kernel, and that spares it a fifth of its traffic.

use core::array;

use warpsmith_device::hopper::wgmma::{self, Fragment, Operand};
use warpsmith_device::prelude::*;
use warpsmith_device::{Lattice, pin};

use super::stage::{Flags, Shape, THREADS};
use super::{epilogue, lift};
use crate::matmul::collective::output::Outputs;
use crate::matmul::collective::pipeline::{Pipeline, Stage};
use crate::matmul::collective::problem::{Input, Inputs};
use crate::matmul::split::format::Bf16x6;
use crate::matmul::split::mainloop::{self, Feed, Step};
use crate::matmul::split::packed::STEP;

/// Computes the 64 rows from `first_row` on of each of the block's tiles. A thread has so many `SUMS`
/// of them, which are two rows of so many cells `ACROSS`.
///
/// # Safety
/// For a whole consumer, with stages of this shape.
#[inline(always)]
pub unsafe fn consume<
    const ROWS: usize,
    const COLS: usize,
    const SUMS: usize,
    const ACROSS: usize,
    const COUNT: usize,
    const LEN: usize,
>(
    (pipeline, flags): (&mut Pipeline<COUNT, LEN, 1>, Flags<COUNT>),
    first_row: u32,
    inputs: Inputs,
    outputs: Outputs,
) {
    let tiles = Shape::<ROWS, COLS>::tiles(inputs);
    for turn in tiles.turns() {
        let steps = inputs.get(tiles.tile(turn).product).terms.len().div_ceil(STEP) as u32;
        let mut feed =
            RawFeed::<ROWS, COLS, _, _> { pipeline, flags, inputs, first_row, has_large: 0 };
        // SAFETY: the caller's promise. The shuffle shows ptxas that the lanes agree.
        let [totals] =
            unsafe { mainloop::accumulate::<_, 1, SUMS>(&mut feed, warp::shuffle_idx(steps, 0)) };

        // Pinned, all that follows from these is worked out here, and takes no registers before.
        let (tile, me) = (tiles.tile(pin(turn)), pin(thread::thread_idx_x()) as usize % THREADS);
        let (down, across) = wgmma::position(me, 0);
        let (top, left) = (tile.row * ROWS + first_row as usize + down, tile.col * COLS + across);
        let mut sums: [[f32; ACROSS]; 2] = array::from_fn(
            #[inline(always)]
            |i| array::from_fn(|j| lift::lower(totals[j / 2 * 4 + 2 * i + j % 2])),
        );
        if feed.has_large != 0
            && warp::vote_any(!totals.iter().fold(true, |are, x| are & x.is_finite()))
        {
            sums = sum_in_order(inputs.get(tile.product), (top, left));
        }
        epilogue::store(&sums, outputs.get(tile.product), (top, left));
    }
}

/// A thread's cells by a plain f32 loop, straight from global memory. That takes about ten times as long.
#[inline(always)]
fn sum_in_order<const ACROSS: usize>(
    Input { a, b, terms }: Input,
    (top, left): (usize, usize),
) -> [[f32; ACROSS]; 2] {
    let (mut sums, mut k) = ([[0.0; ACROSS]; 2], terms.start);
    while k < terms.end {
        let xs = a.get_lattice(Lattice::<2, 1> { corner: (top, k), apart: (8, 1) });
        let [ys] = b.get_lattice(Lattice::<1, ACROSS, 2> { corner: (k, left), apart: (1, 8) });
        sums = array::from_fn(
            #[inline(always)]
            |i| array::from_fn(|j| fma(xs[i][0], ys[j], sums[i][j])),
        );
        k += pin(1) as usize; // Pinned, the loop stays rolled.
    }
    sums
}

/// A consumer's end of the pipeline.
struct RawFeed<'a, const ROWS: usize, const COLS: usize, const COUNT: usize, const LEN: usize> {
    pipeline: &'a mut Pipeline<COUNT, LEN, 1>,
    flags: Flags<COUNT>,
    inputs: Inputs,
    first_row: u32,
    /// Not zero once this warp's rows, or any column, had a [large](lift) value.
    has_large: u32,
}

impl<const ROWS: usize, const COLS: usize, const COUNT: usize, const LEN: usize> Feed
    for RawFeed<'_, ROWS, COLS, COUNT, LEN>
{
    type Format = Bf16x6;
    type Stage = Stage<LEN>;
    const STEP: usize = STEP;
    const PARTIAL: usize = STEP;

    #[inline(always)]
    unsafe fn acquire(&mut self) -> Step<Stage<LEN>> {
        let (stage, me) =
            (self.pipeline.consumer_wait(), thread::thread_idx_x() as usize % THREADS);
        let (nth, producers) = (self.first_row as usize / wgmma::M, ROWS / wgmma::M);
        // SAFETY: a fragment's values lie as an accumulator's do, so inside the step.
        let pairs = unsafe {
            for producer in 0..producers {
                let flags = self.flags.get_run_unchecked::<4>(stage.index as usize, producer);
                self.has_large = flags.iter().fold(self.has_large, |all, flag| all | flag);
            }
            let (raw, _) = Shape::<ROWS, COLS>::raw::<{ wgmma::M }, 0, _>(stage, nth, self.inputs);
            raw.read::<2, 4, 2>(|octet, pair| wgmma::position(me, 8 * octet + 2 * pair))
        };
        let octets = array::from_fn(|nth| array::from_fn(|i| pairs[nth][i / 2][i % 2]));
        let (pieces, has_large) = lift::split::<2>(&octets);
        self.has_large |= u32::from(has_large);
        Step {
            stage,
            a: array::from_fn(|piece| {
                array::from_fn(|nth| Fragment::new(pieces[nth].octets[piece]))
            }),
        }
    }

    #[inline(always)]
    fn b(stage: Stage<LEN>, _: usize, piece: usize) -> Operand {
        Shape::<ROWS, COLS>::piece(stage, piece)
    }

    #[inline(always)]
    unsafe fn release(&mut self, stage: Stage<LEN>) {
        // SAFETY: the caller's promise.
        unsafe { self.pipeline.consumer_release(stage) }
    }
}
