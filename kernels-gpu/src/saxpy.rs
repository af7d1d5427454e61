//! SAXPY, "single-precision a times x plus y": y = a * x + y.
//!
//! Two operations for every 12 bytes moved, so memory sets its speed and arithmetic is free.
//! New here: a number as an argument, and a vector that is both read and written.
//!
//! ```text
//! thread: one element, or several if the grid is smaller than the vectors
//! ```
//!
//! Try it: `cargo run --release -- saxpy 1000000`

use warpsmith_device::prelude::*;

pub use crate::vecadd::BLOCK;

/// y = a * x + y
#[kernel]
pub fn saxpy(a: f32, x: Vector<f32>, y: VectorMut<f32>) {
    for i in grid::stride(y.len()) {
        y.set(i, fma(a, x.get(i), y.get(i)));
    }
}
