//! Which part of the data is this thread's. All of it is 64-bit, so no size is too large.

use crate::thread;

/// This block's column in the grid.
#[inline(always)]
pub fn block_col() -> usize {
    thread::block_idx_x() as usize
}

/// This block's row in the grid: `block_idx_y`, continued along z where y runs out at 65,535.
#[inline(always)]
pub fn block_row() -> usize {
    (thread::block_idx_z() * thread::grid_dim_y() + thread::block_idx_y()) as usize
}

/// This thread's column in the grid: `block_idx_x * block_dim_x + thread_idx_x`.
#[inline(always)]
pub fn col() -> usize {
    block_col() * thread::block_dim_x() as usize + thread::thread_idx_x() as usize
}

/// This thread's row in the grid: `block_row * block_dim_y + thread_idx_y`.
#[inline(always)]
pub fn row() -> usize {
    block_row() * thread::block_dim_y() as usize + thread::thread_idx_y() as usize
}

/// This thread's share of `0..len` in a one-dimensional grid of any size: its own index, and then
/// every index that lies a whole grid further on.
#[inline(always)]
pub fn stride(len: usize) -> impl Iterator<Item = usize> {
    steps(col(), len, thread::grid_dim_x() as usize * thread::block_dim_x() as usize)
}

/// `start`, `start + step` and so on, below `end`. Unlike `step_by` it never divides, and a GPU
/// has no instruction for dividing integers.
#[inline(always)]
pub fn steps(start: usize, end: usize, step: usize) -> impl Iterator<Item = usize> {
    let mut next = start;
    core::iter::from_fn(move || {
        let current = next;
        (current < end).then(|| {
            next = current + step;
            current
        })
    })
}
