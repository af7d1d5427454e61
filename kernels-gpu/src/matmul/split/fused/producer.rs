//! A warpgroup that fetches 64 rows of A, and fetches and splits its share of B.
//!
//! Its copies run some steps ahead of its splitting, from one tile into the next, so that memory is
//! never waited for. All consumers need all of B, which is why it is split here, once. A warp
//! by itself issues only every fourth cycle or so, and so one producer could not feed two consumers.

use core::array;

use warpsmith_device::ampere::copy;
use warpsmith_device::hopper::{warpgroup, wgmma};
use warpsmith_device::pin;
use warpsmith_device::prelude::*;

use super::lift;
use super::stage::{Flags, PER_LINE, Shape, Source, THREADS};
use crate::matmul::collective::pipeline::{Pipeline, Stage};
use crate::matmul::collective::problem::{Input, Inputs};
use crate::matmul::split::packed::STEP;

/// Does the `nth` producer's part in each step of each of the block's tiles: a `SHARE` of the columns,
/// which is so many `OCTETS` for each thread. While one stage is split, the copies of so many more are
/// `UNDER_WAY`. Two stages must be left for the consumers.
///
/// # Safety
/// For a whole producer, with stages of this shape.
#[inline(always)]
pub unsafe fn produce<
    const ROWS: usize,
    const COLS: usize,
    const SHARE: usize,
    const OCTETS: usize,
    const UNDER_WAY: usize,
    const COUNT: usize,
    const LEN: usize,
>(
    (pipeline, flags): (&mut Pipeline<COUNT, LEN, 1>, Flags<COUNT>),
    nth: u32,
    inputs: Inputs,
) {
    let (tiles, mut ahead) = (Shape::<ROWS, COLS>::tiles(inputs), pipeline.clone());
    let nth = nth as usize % (ROWS / wgmma::M);
    // SAFETY: the caller's promise. Each stage is committed once its copies have been waited for.
    unsafe {
        macro_rules! commit_oldest {
            () => {
                copy::wait::<UNDER_WAY>();
                warpgroup::sync(); // Everybody's copies have landed.
                pipeline.producer_commit(
                    #[inline(always)]
                    |stage| split_b::<ROWS, COLS, SHARE, OCTETS, _, _>((stage, flags), nth, inputs),
                );
            };
        }
        // Each turn closes one group of copies, and commits the stage of that so many turns ago.
        // Unpinned, the idle turns would get a copy of the loop, and of its barrier.
        let mut idle_turns = pin(UNDER_WAY as u32);
        for tile in tiles.turns().map(|turn| tiles.tile(turn)) {
            let Input { a, b, terms } = inputs.get(tile.product);
            let a = Source::new(a, (tile.row * ROWS + nth * wgmma::M, wgmma::M), terms.start);
            let b =
                Source::new(b.transposed(), (tile.col * COLS + nth * SHARE, SHARE), terms.start);
            for step in 0..terms.len().div_ceil(STEP) as u32 {
                let step = pin(step);
                let (raw_a, raw_b) = Shape::<ROWS, COLS>::raw::<{ wgmma::M }, SHARE, _>(
                    ahead.producer_claim(),
                    nth,
                    inputs,
                );
                raw_a.fetch(a, step);
                raw_b.fetch(b, step);
                copy::commit();
                if idle_turns > 0 {
                    idle_turns -= 1;
                } else {
                    commit_oldest!();
                }
            }
        }
        let mut turn = 0;
        while turn < UNDER_WAY as u32 {
            copy::commit();
            if turn >= idle_turns {
                commit_oldest!();
            }
            turn = pin(turn + 1); // Pinned, the loop stays rolled.
        }
    }
}

/// Each thread splits a part of one column.
///
/// # Safety
/// As for [`produce`].
#[inline(always)]
unsafe fn split_b<
    const ROWS: usize,
    const COLS: usize,
    const SHARE: usize,
    const OCTETS: usize,
    const COUNT: usize,
    const LEN: usize,
>(
    (stage, flags): (Stage<LEN>, Flags<COUNT>),
    nth: usize,
    inputs: Inputs,
) {
    const { assert!(OCTETS * THREADS == SHARE * PER_LINE) };
    // Unpinned, all the swizzled places would be held in registers.
    let me = pin(thread::thread_idx_x()) as usize % THREADS;
    let (line, first) = (me % SHARE, me / SHARE * OCTETS);
    // SAFETY: the line and its octets are inside the step, and each warp has a flag.
    unsafe {
        let (_, raw) = Shape::<ROWS, COLS>::raw::<{ wgmma::M }, SHARE, _>(stage, nth, inputs);
        let quads = raw.read::<OCTETS, 2, 4>(|octet, half| (line, 8 * (first + octet) + 4 * half));
        let (octets, has_large) = lift::split::<OCTETS>(&array::from_fn(|octet| {
            array::from_fn(|i| quads[octet][i / 4][i % 4])
        }));
        let to = Shape::<ROWS, COLS>::pieces(stage);
        for (octet, pieces) in octets.iter().enumerate() {
            for (piece, &values) in pieces.octets.iter().enumerate() {
                to.set_unchecked(piece * PER_LINE + first + octet, nth * SHARE + line, values);
            }
        }
        if warp::lane_id() == 0 {
            let warp = (nth * THREADS + me) / warp::LANES as usize;
            flags.set_unchecked(stage.index as usize, warp, has_large.into());
        }
    }
}
