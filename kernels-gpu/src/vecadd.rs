//! The first kernel: c = a + b.
//!
//! A kernel is the body of a loop. Every thread of the grid runs it, and asks where it is to learn
//! which elements are its own.
//!
//! ```text
//! thread: one element, or several if the grid is smaller than the vectors
//! ```
//!
//! Try it: `cargo run --release -- vecadd 1000000`

use warpsmith_device::prelude::*;

/// The launch has a thread for each element, in blocks of this size. Any other one-dimensional
/// grid and block give the same result.
pub const BLOCK: Dim3 = Dim3::x(256);

/// c = a + b
#[kernel]
pub fn vecadd(a: Vector<f32>, b: Vector<f32>, c: VectorMut<f32>) {
    for i in grid::stride(c.len()) {
        c.set(i, a.get(i) + b.get(i));
    }
}
