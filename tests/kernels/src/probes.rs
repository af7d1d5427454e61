//! Correct kernels, each of which leans on one thing that a back end could get wrong.

use warpsmith_device::prelude::*;

/// The threads of [`barrier_between_branches()`].
pub const THREADS: usize = 64;

/// Each thread writes its own coordinates, at its place in the grid with x changing fastest.
#[kernel]
pub fn coordinates(out: VectorMut<[u16; 8]>) {
    use thread::*;
    let (bx, by, bz) = (block_idx_x() as u16, block_idx_y() as u16, block_idx_z() as u16);
    let (tx, ty, tz) = (thread_idx_x() as u16, thread_idx_y() as u16, thread_idx_z() as u16);
    out.set(index() as usize, [bx, by, bz, tx, ty, tz, index_2d().y as u16, index_3d().z as u16]);
}

/// The first `count` threads reverse `values[..count]`.
///
/// The same condition on both sides of a barrier tempts the compiler to merge the branches and
/// give each its own copy of the barrier (rust-lang/rust#137086). The PTX must have just one.
#[kernel(block = Dim3::x(THREADS as u32))]
pub fn barrier_between_branches(
    values: VectorMut<u32>,
    count: usize,
    #[shared] copy: SharedArray<u32, THREADS>,
) {
    let me = thread::thread_idx_x() as usize;
    let takes_part = me < count;
    if takes_part {
        copy.set(me, values.get(me));
    }
    thread::sync_threads();
    if takes_part {
        values.set(me, copy.get(count - 1 - me));
    }
}

/// Adds up every scalar, which goes wrong if one is passed at the wrong width or offset.
#[kernel]
pub fn mixed_scalars(a: u8, b: f64, c: i16, d: u64, e: f32, f: i8, out: VectorMut<f64>) {
    out.set(0, f64::from(a) + b + f64::from(c) + d as f64 + f64::from(e) + f64::from(f));
}

/// What `core` makes of two texts that end in a zero. It calls C's `memcmp` and `strlen` for that.
#[kernel]
pub fn compares_bytes(a: &[u8], b: &[u8], out: VectorMut<i32>) {
    out.set(0, (a == b).into());
    out.set(1, a.cmp(b) as i32);
    out.set(2, a.starts_with(&b[..b.len() - 1]).into());
    assert!(a.last() == Some(&0));
    // SAFETY: just checked.
    out.set(3, unsafe { core::ffi::CStr::from_ptr(a.as_ptr().cast()) }.count_bytes() as i32);
}
