//! The warpgroup that fetches A and B, and splits B.
//!
//! Its copies run some steps ahead of its splitting, from one tile into the next, so that memory is
//! never waited for. Both consumers need all of B, which is why it is split here, once.

use warpsmith_device::ampere::copy;
use warpsmith_device::hopper::warpgroup;
use warpsmith_device::prelude::*;

use super::lift;
use super::stage::{Flags, PER_LINE, Shape, THREADS};
use crate::matmul::collective::pipeline::{Pipeline, Stage};
use crate::matmul::collective::problem::{Input, Inputs};
use crate::matmul::split::packed::STEP;

/// Fills a stage for each step of each of the block's tiles. While one is split, the copies of so
/// many more are `UNDER_WAY`. Two stages must be left for the consumers.
///
/// # Safety
/// For the whole producer, with stages of this shape.
#[inline(always)]
pub unsafe fn produce<
    const ROWS: usize,
    const COLS: usize,
    const UNDER_WAY: usize,
    const COUNT: usize,
    const LEN: usize,
>(
    pipeline: &mut Pipeline<COUNT, LEN, 1>,
    flags: Flags<COUNT>,
    inputs: Inputs,
) {
    let (tiles, mut ahead) = (Shape::<ROWS, COLS>::tiles(inputs), pipeline.clone());
    // SAFETY: the caller's promise. Each stage is committed once its copies have been waited for.
    unsafe {
        macro_rules! commit_oldest {
            () => {
                copy::wait::<UNDER_WAY>();
                warpgroup::sync(); // Everybody's copies have landed.
                pipeline.producer_commit(
                    #[inline(always)]
                    |stage| split_b::<ROWS, COLS, _, _>(stage, flags, inputs),
                );
            };
        }
        // Each turn closes one group of copies, and commits the stage of that so many turns ago.
        let mut idle_turns = UNDER_WAY;
        for tile in tiles.turns().map(|turn| tiles.tile(turn)) {
            let Input { a, b, terms } = inputs.get(tile.product);
            for k in grid::steps(terms.start, terms.end, STEP) {
                let (raw_a, raw_b) = Shape::<ROWS, COLS>::raw(ahead.producer_claim(), inputs);
                raw_a.fetch(a, tile.row * ROWS, k);
                raw_b.fetch(b.transposed(), tile.col * COLS, k);
                copy::commit();
                if idle_turns > 0 {
                    idle_turns -= 1;
                } else {
                    commit_oldest!();
                }
            }
        }
        let mut turn = 0;
        while turn < UNDER_WAY {
            copy::commit();
            if turn >= idle_turns {
                commit_oldest!();
            }
            turn = warpsmith_device::pin(turn as u32 + 1) as usize; // Pinned, the loop stays rolled.
        }
    }
}

/// Each thread splits a part of one column, two octets at a time.
///
/// # Safety
/// As for [`produce`].
#[inline(always)]
unsafe fn split_b<const ROWS: usize, const COLS: usize, const COUNT: usize, const LEN: usize>(
    stage: Stage<LEN>,
    flags: Flags<COUNT>,
    inputs: Inputs,
) {
    let (me, per_thread) = (thread::thread_idx_x() as usize % THREADS, PER_LINE * COLS / THREADS);
    let (line, mut has_large) = (me % COLS, false);
    // SAFETY: the line and its octets are inside the step, and each warp has a flag.
    unsafe {
        let ((_, raw), to) =
            (Shape::<ROWS, COLS>::raw(stage, inputs), Shape::<ROWS, COLS>::pieces(stage));
        for first in grid::steps(0, per_thread, 2).map(|nth| me / COLS * per_thread + nth) {
            let quads = raw.read::<4, 4>(|nth| (line, 8 * first + 4 * nth));
            let (octets, is_large) = lift::split::<2>(&core::array::from_fn(|nth| {
                core::array::from_fn(|i| quads[2 * nth + i / 4][i % 4])
            }));
            for (nth, pieces) in octets.iter().enumerate() {
                for (piece, &octet) in pieces.octets.iter().enumerate() {
                    to.set_unchecked(piece * PER_LINE + first + nth, line, octet);
                }
            }
            has_large |= is_large;
        }
        if warp::lane_id() == 0 {
            flags.set_unchecked(stage.index as usize, me / warp::LANES as usize, has_large.into());
        }
    }
}
