//! The copy engine reads only rows that start on multiples of 16 bytes. For `wgmma`, any other
//! matrix is first copied into one whose rows do.

use warpsmith_device::prelude::*;
use warpsmith_device::{Bf16, F16, Half};

/// The launch has a thread for every eight values of the copy, in blocks of this size.
pub const BLOCK: Dim3 = Dim3::x(256);

/// The (rows, columns) that the copy engine needs a matrix to have. It takes no empty one.
pub fn padded((rows, cols): (usize, usize)) -> (usize, usize) {
    (rows.max(1), cols.max(1).div_ceil(8).saturating_mul(8))
}

/// Fills `to` with `from`, and zeros beyond it.
#[kernel(arch = "sm_90a")]
pub fn pad_f16(from: Matrix<F16>, to: MatrixMut<F16>) {
    pad(from, to);
}

/// Fills `to` with `from`, and zeros beyond it.
#[kernel(arch = "sm_90a")]
pub fn pad_bf16(from: Matrix<Bf16>, to: MatrixMut<Bf16>) {
    pad(from, to);
}

#[inline(always)]
fn pad<T: Half>(from: Matrix<T>, to: MatrixMut<T>) {
    let per_row = to.cols().div_ceil(8).max(1);
    for octet in grid::stride(to.rows() * per_row) {
        let (row, col) = (octet / per_row, octet % per_row * 8);
        to.set_run_if_inside::<8>(row, col, from.get_run_or_zero(row, col));
    }
}
