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

/// Any block works; this is the default.
pub const BLOCK: Dim3 = Dim3::x(256);

/// A thread for each element. Any other one-dimensional grid gives the same result.
pub fn launch(len: usize, block: Dim3) -> Launch {
    Launch::per_element(len, block)
}

/// c = a + b
#[kernel]
pub fn vecadd(a: Vector<f32>, b: Vector<f32>, c: VectorMut<f32>) {
    for i in grid::stride(c.len()) {
        c.set(i, a.get(i) + b.get(i));
    }
}
