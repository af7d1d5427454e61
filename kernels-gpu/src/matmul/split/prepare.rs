//! Turns A and B into planes of fp16 halves.
//!
//! A line (a row of A, or a column of B) cannot be scaled until its largest value is known, and
//! memory sets the speed here, so it should not be read twice. A block therefore takes a few whole
//! lines, and *holds* them in its registers while it finds their ceilings. Only the part of a long
//! line that does not fit is read again.
//!
//! ```text
//! block: some neighbouring lines      thread: every so-many-th octet (8 values) of one of them
//! ```

use core::array;

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;

use super::planes::{ColPlanes, OCTETS, Planes, RowPlanes};
use super::scaling::{Ceiling, LineStats, Tally, largest, split};
use super::status::{Factor, Notes};
use crate::matmul::block_sliced::Slices;

const THREADS: usize = 512;
const BLOCK: Dim3 = Dim3::x(THREADS as u32);

/// The octets that a thread holds. All their loads are under way at once.
const HELD: usize = 8;
const HELD_BY_BLOCK: usize = THREADS * HELD * 8;

/// With fewer, a block would use only a part of each 32-byte sector that it reads of B.
const FEWEST_LINES: usize = 8;
/// It divides the tiles of both planes.
const MOST_LINES: usize = RowPlanes::TILE;

/// The [`largest`] of each of the block's lines.
type Maxima = SharedArray<u32, MOST_LINES>;

/// The launch of [`split_prepare()`]. Each slice has a row of blocks: first for the columns of B,
/// then for the rows of A.
pub fn launch(m: usize, n: usize, Slices { count, depth }: Slices) -> Launch {
    let lines = ColPlanes::padded(n).saturating_add(RowPlanes::padded(m));
    Launch::per_tile((count, lines), (1, 1 << log_of_lines_per_block(depth)), BLOCK)
}

/// Scales and splits A and B, in slices of `depth` terms, which is whole steps. That also transposes B.
#[kernel(arch = "sm_80", block = BLOCK, blocks_per_sm = 1)]
pub fn split_prepare(
    a: Matrix<f32>,
    b: Matrix<f32>,
    depth: usize,
    a_planes: VectorMut<Octet>,
    b_planes: VectorMut<Octet>,
    rows: VectorMut<LineStats>,
    cols: VectorMut<LineStats>,
    status: VectorMut<u32>,
    #[shared] maxima: Maxima,
) {
    let (slice, notes) = (grid::block_row(), Notes::new(status));
    if slice == 0 && grid::col() == 0 {
        notes.forget_doubts();
    }
    // What lies beyond the slice is read from beyond the matrix, as zeros.
    let (start, end) = (slice * (depth / 8), a.cols().div_ceil(8));
    let k_of = |octet| 8 * if octet < depth / 8 { start + octet } else { end };
    let first_line = grid::block_col() << log_of_lines_per_block(depth);
    let (factor, ceiling) = if first_line < ColPlanes::padded(b.cols()) {
        let read = |col, octet| b.get_down_or_zero(k_of(octet), col);
        let share = Share::new(first_line, depth, Tally::new(cols), maxima);
        (Factor::B, share.split(read, ColPlanes::new(slice, b.cols(), depth), b_planes))
    } else {
        // Two loads, the widest there are.
        let read = |row, octet| {
            let quads: [[f32; 4]; 2] =
                array::from_fn(|i| a.get_run_or_zero(row, k_of(octet) + 4 * i));
            array::from_fn(|i| quads[i / 4][i % 4])
        };
        let first_row = first_line - ColPlanes::padded(b.cols());
        let share = Share::new(first_row, depth, Tally::new(rows), maxima);
        (Factor::A, share.split(read, RowPlanes::new(slice, a.rows(), depth), a_planes))
    };
    if let Some(ceiling) = ceiling {
        notes.raise_ceiling(factor, ceiling);
    }
}

/// A block takes as many lines as it can hold, within limits. That is a power of two, so that
/// threads find their places by shifts: a GPU has no instruction for dividing integers.
#[inline(always)]
fn log_of_lines_per_block(depth: usize) -> u32 {
    let log_of_length = depth.clamp(1, HELD_BY_BLOCK).next_power_of_two().trailing_zeros();
    (HELD_BY_BLOCK.ilog2() - log_of_length).clamp(FEWEST_LINES.ilog2(), MOST_LINES.ilog2())
}

/// One thread's octets of one line: `first`, and those that follow so far `apart`.
struct Share {
    line: usize,
    /// The line's place in the block.
    slot: usize,
    first: usize,
    apart: usize,
    tally: Tally,
    maxima: Maxima,
}

impl Share {
    #[inline(always)]
    fn new(first_line: usize, depth: usize, tally: Tally, maxima: Maxima) -> Self {
        let (me, shift) = (thread::thread_idx_x() as usize, log_of_lines_per_block(depth));
        let (slot, first, apart) = (me % (1 << shift), me >> shift, THREADS >> shift);
        Self { line: first_line + slot, slot, first, apart, tally, maxima }
    }

    /// For the whole block. `read` gives an octet of a line, with zeros beyond its end. The first
    /// thread of each line gets its ceiling back.
    #[inline(always)]
    fn split<const TILE: usize>(
        self,
        read: impl Fn(usize, usize) -> [f32; 8],
        layout: Planes<TILE>,
        planes: VectorMut<Octet>,
    ) -> Option<Ceiling> {
        let Self { line, slot, first, apart, tally, maxima } = self;
        let (octets, stats) = (layout.steps * OCTETS, layout.stats(line));
        let held: [[f32; 8]; HELD] = array::from_fn(|i| read(line, first + i * apart));
        let the_rest = || grid::steps(first + HELD * apart, octets, apart);

        if first == 0 {
            maxima.set(slot, 0);
            tally.start(stats);
        }
        thread::sync_threads(); // The maxima and counts are zero before anybody raises them.
        let mut mine = largest(held.as_flattened());
        for octet in the_rest() {
            mine = mine.max(largest(&read(line, octet)));
        }
        maxima.atomic_max(slot, mine);
        thread::sync_threads(); // Everybody has raised the maxima before anybody reads them.
        let maximum = maxima.get(slot);
        let ceiling = Ceiling::above(maximum);

        let mut faint = 0;
        let mut store = |octet, values| {
            let halves = split(values, ceiling.scale());
            layout.store(planes, line, octet, &halves);
            faint += halves.faint;
        };
        for (i, &values) in held.iter().enumerate() {
            if first + i * apart < octets {
                store(first + i * apart, values);
            }
        }
        for octet in the_rest() {
            store(octet, read(line, octet));
        }
        tally.add_faint(stats, faint);
        (first == 0).then(|| {
            tally.note_largest(stats, maximum);
            ceiling
        })
    }
}
