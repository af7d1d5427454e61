//! How much faster a card multiplies on its tensor cores than on its f32 units.
//!
//! The driver does not say, and a measurement would let the same call give other bits on another day.
//! So these are the data sheets' figures, for dense fp16 with sums in f32.

use warpsmith_runtime::{GpuInfo, Version};

/// That of an H100, on which the costs were measured.
const OF_H100: f64 = 14.8;

/// The ratio of the two speeds.
pub fn speed_up(card: &GpuInfo) -> f64 {
    let is_called = |name| card.name.split([' ', '-']).any(|word| word == name);
    match card.capability {
        // It has an H100's instructions, and a seventh of its tensor speed.
        Version { major: 9, .. } if is_called("H20") => 3.4,
        Version { major: 9, .. } => OF_H100,
        Version { major: 8, minor: 0 } => 16.0,
        Version { major: 10, .. } => 30.0,
        // These sum in f32 at half the speed of their professional twins.
        _ if is_called("GeForce") => 2.0,
        _ => 4.0,
    }
}

/// How much longer a step on its tensor cores takes than on an H100's, beside a step on its f32 units.
/// Faster ones gain nothing, as they then wait for their data.
pub(crate) fn slowdown(card: &GpuInfo) -> f64 {
    (OF_H100 / speed_up(card)).max(1.0)
}
