//! Turns A and B into planes of fp16 halves.
//!
//! A line cannot be scaled until its largest value is known, so each is read twice. Memory sets the
//! speed here, and the work is arranged so that the second read finds its data in a cache.

use core::array;

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;

use super::planes::{ColPlanes, OCTETS, RowPlanes, STEP};
use super::scaling::{Ceiling, LineStats, Tally, split};
use super::status::{self, Status};

const LINE_BLOCK: Dim3 = Dim3::x(256);

/// `split_rows` gives a block this many rows, and each row this many threads.
const ROWS: usize = 4;
const THREADS_PER_ROW: usize = 256;
const ROWS_BLOCK: Dim3 = Dim3::xy(ROWS as u32, THREADS_PER_ROW as u32);
/// The 16-byte loads that each of those threads has under way at once.
const QUADS: usize = 4;

/// Values of a column that one thread of `split_scan` reads.
const SCAN_DEPTH: usize = 32;

/// The launch of [`split_reset()`].
pub fn reset_launch(m: usize, n: usize) -> Launch {
    Launch::per_element(RowPlanes::padded(m).max(ColPlanes::padded(n)), LINE_BLOCK)
}

/// Wipes the last call's notes.
#[kernel(arch = "sm_90a")]
pub fn split_reset(
    rows: VectorMut<LineStats>,
    cols: VectorMut<LineStats>,
    status: VectorMut<Status>,
) {
    for lines in &[rows, cols] {
        for line in grid::stride(lines.len()) {
            lines.set(line, [Ceiling::LOWEST.0, 0]);
        }
    }
    if grid::col() == 0 {
        status.set(0, status::INITIAL);
    }
}

/// The launch of [`split_rows()`].
pub fn rows_launch(m: usize) -> Launch {
    Launch::per_element(RowPlanes::padded(m), ROWS_BLOCK)
}

/// Scales and splits A. A block has whole rows to itself, so it can do both reads.
///
/// x counts rows and y counts octets: a warp then reads 256 bytes of each of four rows, and writes
/// runs of 64.
#[kernel(arch = "sm_90a", block = ROWS_BLOCK, blocks_per_sm = 1)]
pub fn split_rows(
    a: Matrix<f32>,
    planes: VectorMut<Octet>,
    stats: VectorMut<LineStats>,
    status: VectorMut<Status>,
    #[shared] ceilings: SharedArray<u32, ROWS>,
) {
    let (layout, tally) = (RowPlanes::new(a.cols()), Tally::new(stats));
    let (row, tx, ty) =
        (grid::col(), thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let my_octets = || grid::steps(ty, layout.steps * OCTETS, THREADS_PER_ROW);

    if ty == 0 {
        ceilings.set(tx, Ceiling::LOWEST.0);
    }
    thread::sync_threads(); // The ceilings are set before anybody raises them.
    let mut ceiling = Ceiling::LOWEST;
    for first in grid::steps(4 * ty, a.cols(), 4 * QUADS * THREADS_PER_ROW) {
        let quads: [[f32; 4]; QUADS] =
            array::from_fn(|i| a.get_run_or_zero(row, first + 4 * i * THREADS_PER_ROW));
        ceiling = ceiling.above(quads.as_flattened());
    }
    ceilings.atomic_max(tx, ceiling.0);
    thread::sync_threads(); // Everybody has raised them before anybody reads them.
    let ceiling = Ceiling(ceilings.get(tx));
    if ty == 0 {
        tally.raise(row, ceiling);
        status.cast::<u32>().atomic_max(status::CEILING_OF_A, ceiling.0);
    }

    let mut faint = 0;
    for octet in my_octets() {
        let halves = split(read_octet(a, row, octet), ceiling.scale());
        layout.store(planes, row, octet, &halves);
        faint += halves.faint;
    }
    tally.add_faint(row, faint);
}

/// Eight values in two loads, the widest there are.
#[inline(always)]
fn read_octet(a: Matrix<f32>, row: usize, octet: usize) -> [f32; 8] {
    let quads: [[f32; 4]; 2] = array::from_fn(|i| a.get_run_or_zero(row, 8 * octet + 4 * i));
    array::from_fn(|i| quads[i / 4][i % 4])
}

/// The launch of [`split_scan()`].
pub fn scan_launch(n: usize, k: usize) -> Launch {
    Launch::per_tile((k, n), (SCAN_DEPTH, LINE_BLOCK.x as usize), LINE_BLOCK)
}

/// Finds the ceilings of B. A column is spread over many blocks, so the split must wait for the
/// next kernel.
#[kernel(arch = "sm_90a", block = LINE_BLOCK)]
pub fn split_scan(b: Matrix<f32>, stats: VectorMut<LineStats>) {
    let (top, col) = (grid::block_row() * SCAN_DEPTH, grid::col());
    if b.contains(top, col) {
        // Reading the last row again changes no maximum. With no branch between them, all the
        // loads are under way before the first is needed.
        let last = b.rows() - 1;
        let values: [f32; SCAN_DEPTH] = array::from_fn(|i| b.get(last.min(top + i), col));
        Tally::new(stats).raise(col, Ceiling::LOWEST.above(&values));
    }
}

/// The launch of [`split_cols()`].
pub fn cols_launch(n: usize, k: usize) -> Launch {
    Launch::per_tile((k, ColPlanes::padded(n)), (STEP, LINE_BLOCK.x as usize), LINE_BLOCK)
}

/// Scales and splits B. A thread takes one step of one column, which also transposes it.
#[kernel(arch = "sm_90a", block = LINE_BLOCK)]
pub fn split_cols(
    b: Matrix<f32>,
    planes: VectorMut<Octet>,
    stats: VectorMut<LineStats>,
    status: VectorMut<Status>,
) {
    let (layout, tally, col) = (ColPlanes::new(b.rows()), Tally::new(stats), grid::col());
    // From the bottom up: the rows that the scan read last are still in the L2 cache.
    let Some(step) = layout.steps.checked_sub(grid::block_row() + 1) else { return };
    let values: [f32; STEP] = array::from_fn(|i| b.get_or_zero(step * STEP + i, col));
    let ceiling = tally.ceiling(col);
    let mut faint = 0;
    for (i, values) in values.as_chunks::<8>().0.iter().enumerate() {
        let halves = split(*values, ceiling.scale());
        layout.store(planes, col, step * OCTETS + i, &halves);
        faint += halves.faint;
    }
    tally.add_faint(col, faint);
    if grid::block_row() == 0 {
        status.cast::<u32>().atomic_max(status::CEILING_OF_B, ceiling.0);
    }
}
