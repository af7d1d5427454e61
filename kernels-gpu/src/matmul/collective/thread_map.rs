//! Which cells of a tile are whose, in a block of 256 threads.

use warpsmith_device::prelude::*;

/// The threads stand in a square of this side.
pub const SIDE: usize = 16;
/// All of them.
pub const THREADS: usize = SIDE * SIDE;

/// The (row, column) of this thread's share of a tile that the block fetches, rows at a time.
#[inline(always)]
pub fn my_cells(rows: usize, cols: usize) -> impl Iterator<Item = (usize, usize)> {
    let me = thread::thread_idx_x() as usize % THREADS;
    (0..rows * cols / THREADS).map(move |nth| (me / cols + nth * (THREADS / cols), me % cols))
}

/// Where this thread's `nth` patch lies in the tile, in fours of rows.
#[inline(always)]
pub fn my_row(nth: usize) -> usize {
    thread::thread_idx_x() as usize % THREADS / SIDE + nth * SIDE
}

/// Likewise, in fours of columns.
#[inline(always)]
pub fn my_col(nth: usize) -> usize {
    thread::thread_idx_x() as usize % SIDE + nth * SIDE
}
