//! Adds back what the tensor cores cut off.
//!
//! An f32 addition rounds to the nearest, so its errors cancel. A tensor core cuts off toward zero,
//! so every sum comes out about one unit in the last place too small. That is little, but a hundred
//! products in a row lose a hundred units, where rounding errors would add up to ten.
//!
//! The loss is a steady share of the sum, which two things about its lines predict: how many of
//! their values are not zero, and whether those share a sign. The two shares below are means over
//! Gaussian and uniform values in the emulator's model of an H100's tensor cores.

use warpsmith_device::prelude::*;

use super::lines::Summary;

/// The terms of a *partial accumulator*, which the tensor cores sum before an f32 addition takes
/// over. The shares are for this many, and about half as large for fewer.
const LONG_PARTIAL: usize = 64;

/// What a sum loses as it is cut to 24 bits after each instruction.
const OF_SUMS: f32 = 9e-8;
/// Each term is cut too, to line it up with the sum. Where the signs differ, that cancels.
const OF_TERMS: f32 = 1e-7;

/// The values of a line, as far as they bear on the drift.
pub struct Census {
    /// How far the last that is not zero lies from the first.
    pub extent: u32,
    /// How many are not zero.
    pub nonzeros: u32,
    /// How many are below zero.
    pub negatives: u32,
    /// Whether any has more significant bits than an fp16.
    pub has_long_values: bool,
}

impl Census {
    /// The share that the line's sums lose, with a partner like itself.
    ///
    /// Short values lose half as much or nothing, and get nothing back. That keeps products of whole
    /// numbers exact, and leaves A times the identity alone.
    #[inline(always)]
    pub fn drift(&self) -> f32 {
        let share = 1.0 / self.extent.max(LONG_PARTIAL as u32) as f32;
        let density = self.nonzeros as f32 * share;
        let mean_sign = density - 2.0 * self.negatives as f32 * share;
        let agreement = mean_sign * mean_sign;
        let drift = OF_SUMS * (2.0 * density).min(1.0) + OF_TERMS * agreement * agreement;
        if self.has_long_values { drift } else { 0.0 }
    }
}

/// The `sum` of a cell with its expected loss added back, in a product whose partial accumulators
/// have so many `terms`.
#[inline(always)]
pub fn restore(sum: f32, (row, col): (Summary, Summary), terms: usize) -> f32 {
    let drift = |line: Summary| line.drift() * if terms < LONG_PARTIAL { 0.5 } else { 1.0 };
    fma(sum, drift(row).min(drift(col)), sum)
}
