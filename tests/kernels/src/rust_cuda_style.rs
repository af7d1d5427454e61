//! Kernels as one writes them for Rust-CUDA: slices in, a raw pointer out. Only the import differs.

use warpsmith_device::prelude::*;

/// c = a + b
///
/// # Safety
/// `c` must have room for as many elements as `a` has.
#[kernel]
pub unsafe fn add_slices(a: &[f32], b: &[f32], c: *mut f32) {
    let i = thread::index_1d() as usize;
    if i < a.len() {
        // SAFETY: `i` is in range, and no other thread has the same.
        unsafe { *c.add(i) = a[i] + b[i] };
    }
}

/// C (m x n) = A (m x k) * B (k x n)
///
/// # Safety
/// `c` must have room for `m * n` elements.
#[kernel]
pub unsafe fn multiply_slices(a: &[f32], b: &[f32], c: *mut f32, m: usize, n: usize, k: usize) {
    let row = (thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y()) as usize;
    let col = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if row < m && col < n {
        let mut sum = 0.0;
        for i in 0..k {
            sum += a[row * k + i] * b[i * n + col];
        }
        // SAFETY: the cell is in range, and no other thread has the same.
        unsafe { *c.add(row * n + col) = sum };
    }
}
