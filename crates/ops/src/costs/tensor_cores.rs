//! How much faster a card multiplies on its tensor cores than on its f32 units.
//!
//! The driver does not say, and a measurement would let the same call give other bits on another day.
//! So these are the data sheets' figures, for dense fp16 with sums in f32.

use warpsmith_runtime::{GpuInfo, Version};

/// A split takes three products for one, a pass over the operands, and six products for some values.
const LEAST_FOR_A_SPLIT: f64 = 6.0;

/// Whether they are fast enough to be given f32 values in pieces.
pub(crate) fn pay_for_a_split(card: &GpuInfo) -> bool {
    speed_up(card) >= LEAST_FOR_A_SPLIT
}

/// The ratio of the two speeds.
fn speed_up(card: &GpuInfo) -> f64 {
    let is_called = |name| card.name.split([' ', '-']).any(|word| word == name);
    match card.capability {
        // It has an H100's instructions, and a seventh of its tensor speed.
        Version { major: 9, .. } if is_called("H20") => 3.4,
        Version { major: 9, .. } => 14.8,
        Version { major: 8, minor: 0 } => 16.0,
        Version { major: 10, .. } => 30.0,
        // These sum in f32 at half the speed of their professional twins.
        _ if is_called("GeForce") => 2.0,
        _ => 4.0,
    }
}
