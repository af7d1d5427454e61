//! Counts the tiles that are bound to fail, so that hard values do not pay for planes that nobody multiplies.
//!
//! The [`guard`](super::guard) likes least the lines that have most of their weight in a few values. All norms are
//! about equal once scaled, so those are the lines with the least sum of magnitudes. In each cluster
//! tile, this judges the one cell where the worst row meets the worst column, just as the guard would.
//!
//! ```text
//! block: a cluster tile      thread: one of its rows and one of its columns; then every 256th term of the cell
//! ```

use warpsmith_device::prelude::*;
use warpsmith_device::{Batch, Lattice};

use super::guard::is_certified;
use super::layout::{Layout, SIDE};
use super::moduli::Whole;
use super::residues::unit_of_magnitudes;
use super::scales::Scale;
use super::verdicts::{self, RULED_OUT};

const BLOCK: Dim3 = Dim3::x(SIDE as u32);
const WARPS: usize = SIDE / warp::LANES as usize;
/// The terms that a thread fetches at a time.
const AT_A_TIME: usize = 8;

/// The launch.
pub fn launch(layout: Layout) -> Launch {
    Launch { grid: Dim3::x(layout.cluster_tiles() as u32), block: BLOCK }
}

/// Adds to the count in `verdicts`, and marks every tile as not certified so far.
#[kernel(arch = "sm_90a", block = BLOCK)]
pub fn ozaki_survey(
    a: Batch<f64>,
    b: Batch<f64>,
    layout: Layout,
    scales: Vector<Scale>,
    verdicts: VectorMut<u32>,
    #[shared] of_warps: SharedTile<u32, 3, WARPS>,
) {
    let (me, tile) = (thread::thread_idx_x() as usize, grid::block_col());
    let (down, across) = (layout.down.max(1), layout.across.max(1));
    let (product, row, col) = (tile / across / down, tile / across % down, tile % across);
    if me < verdicts::WARPS {
        verdicts.set(verdicts::of_cluster_tile(tile) + me, 1);
    }
    let scale_of = |line| scales.get(product * layout.lines() + line);
    let worst_from = |nth, first: usize| {
        let least = over_block(of_warps, nth, rank(scale_of(first + me), me), u32::min);
        first + least as usize % SIDE
    };
    let lines = [worst_from(0, row * SIDE), worst_from(1, layout.line_of_b(col * SIDE))];

    let magnitudes = |line, k| {
        let ((matrix, row), [scale, _]) = (layout.find([a, b], product, line), scale_of(line));
        let cells = Lattice::<1, AT_A_TIME> { corner: (row, k), apart: (1, SIDE as u16) };
        let magnitude = |x| Whole::nearest(x * scale).magnitude(unit_of_magnitudes(layout));
        matrix.get_lattice(cells)[0].map(|x| magnitude(x) as u32)
    };
    let mut sum = 0;
    for k in grid::steps(me, layout.terms, AT_A_TIME * SIDE) {
        let (xs, ys) = (magnitudes(lines[0], k), magnitudes(lines[1], k));
        sum += xs.iter().zip(&ys).map(|(x, y)| x * y).sum::<u32>();
    }
    let sum = over_block(of_warps, 2, sum, |a, b| a + b);
    if me == 0 && !is_certified(layout, lines.map(|line| scale_of(line)[1]), sum as i32) {
        verdicts.atomic_add(RULED_OUT, 1);
    }
}

/// The worse the `nth` line of a tile, the less this is. Its low bits say which line that is.
#[inline(always)]
fn rank([_, size]: Scale, nth: usize) -> u32 {
    let merit = match size {
        f64::INFINITY => 0,
        0.0 => u32::MAX,
        _ => (size as f32).to_bits(),
    };
    merit - merit % SIDE as u32 + nth as u32
}

/// The `nth` reduction over the whole block. Each has a row of its own, and so needs only one barrier.
#[inline(always)]
fn over_block(
    of_warps: SharedTile<u32, 3, WARPS>,
    nth: usize,
    value: u32,
    combine: impl Fn(u32, u32) -> u32 + Copy,
) -> u32 {
    let of_warp = warp::reduce(value, combine);
    if warp::lane_id() == 0 {
        of_warps.set(nth, thread::thread_idx_x() as usize / 32, of_warp);
    }
    thread::sync_threads(); // Nobody reads the warps' shares until all are written.
    (1..WARPS).map(|warp| of_warps.get(nth, warp)).fold(of_warps.get(nth, 0), combine)
}
