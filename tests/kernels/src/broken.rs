//! Kernels that are wrong on purpose. Each constant is the line that the error must name.

use warpsmith_device::prelude::*;

/// Forgets that the last block has more threads than there are elements.
#[kernel]
pub fn overruns_a_view(out: VectorMut<f32>) {
    out.set(grid::col(), 1.0);
}
/// The line of the write.
pub const OVERRUN_LINE: u32 = line!() - 3;

/// Panics if `x` is negative.
#[kernel]
pub fn asserts(x: f32) {
    assert!(x >= 0.0, "x must not be negative");
}
/// The line of the assertion.
pub const ASSERTION_LINE: u32 = line!() - 3;
