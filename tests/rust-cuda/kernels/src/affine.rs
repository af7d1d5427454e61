//! A private module with the name of its kernel.

use cuda_std::prelude::*;

/// It has no derive of ours.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Affine(pub u128, pub u128);

#[kernel]
pub unsafe fn affine(x: &[u128], by: Affine, y: &[u128], out: *mut u128) {
    let i = thread::index_1d() as usize;
    if i < x.len().min(y.len()) {
        unsafe { *out.add(i) = x[i] * by.0 + by.1 / y[i] };
    }
}
