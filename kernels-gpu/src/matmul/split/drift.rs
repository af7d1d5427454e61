//! Adds back what the tensor cores cut off.
//!
//! An f32 addition rounds to the nearest, so its errors cancel. A tensor core cuts off toward zero,
//! so every sum comes out about one unit in the last place too small. That is little, but a hundred
//! products in a row lose a hundred units, where rounding errors would add up to ten.
//!
//! The loss is a steady share of the sum, which three things about its lines predict: how many of
//! their values are not zero, whether those share a sign, and how many digits they have. The shares
//! below are means over Gaussian and uniform values in the emulator's model of an H100's tensor cores.

use warpsmith_device::prelude::*;

use super::lines::Summary;

/// The terms of a *partial accumulator*, which the tensor cores sum before an f32 addition takes
/// over. The shares are for this many, and about half as large for fewer.
const LONG_PARTIAL: usize = 64;

/// What a sum loses as it is cut to 24 bits after each instruction.
const OF_SUMS: f32 = 9e-8;
/// Each term is cut too, to line it up with the sum. Where the signs differ, that cancels.
const OF_TERMS: f32 = 1e-7;

/// Whole numbers up to four million have no more.
const EXACT_DIGITS: u32 = 22;

/// The values of a line, as far as they bear on the drift.
pub struct Census {
    /// How far the last that is not zero lies from the first.
    pub extent: u32,
    /// How many are not zero.
    pub nonzeros: u32,
    /// How many are below zero.
    pub negatives: u32,
    /// The most significant bits that any has.
    pub digits: u32,
}

impl Census {
    /// The share that the line's sums lose, with a partner like itself.
    #[inline(always)]
    pub fn drift(&self) -> f32 {
        let share = 1.0 / self.extent.max(LONG_PARTIAL as u32) as f32;
        let density = self.nonzeros as f32 * share;
        let mean_sign = density - 2.0 * self.negatives as f32 * share;
        let agreement = mean_sign * mean_sign;
        let of_sums = OF_SUMS * (2.0 * density).min(1.0);
        match self.digits {
            // Such terms fit the sum as they are, so only the first cut of a partial loses much.
            ..=6 => of_sums / 2.0,
            // These have no bits to lose as they are lined up.
            7..=9 => of_sums,
            _ => of_sums + OF_TERMS * agreement * agreement,
        }
    }

    /// Whether its values use all of f32's digits, as those do that have been rounded. A sum of two
    /// other lines may be exact, and so gets nothing back.
    #[inline(always)]
    pub fn is_rounded(&self) -> bool {
        self.digits > EXACT_DIGITS
    }
}

/// The `sum` of a cell with its expected loss added back, in a product whose partial accumulators
/// have so many `terms`.
#[inline(always)]
pub fn restore(sum: f32, (row, col): (Summary, Summary), terms: usize) -> f32 {
    let drift = |line: Summary| line.drift() * if terms < LONG_PARTIAL { 0.5 } else { 1.0 };
    if row.either_is_rounded(col) { fma(sum, drift(row).min(drift(col)), sum) } else { sum }
}
