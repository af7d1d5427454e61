//! How far a correct result can be from the true one.

use approx::abs_diff_eq;
use warpsmith_base::{Dtype, Narrow};

use super::double_double::DoubleDouble;
use super::precision::{Actual, Precision};

/// Room for a kernel that spends roundings on something other than the sum, as the split does.
const SPARE_ROUNDINGS: usize = 64;

/// Random errors add up to about a third of `unit * |a| * |b|`, whatever the length of the sum, and
/// the unluckiest of a billion cells to about 7. TF32 gives 70 at K = 4000.
const RANDOM_UNITS: f64 = 24.0;

/// What one cell of a result must be, or one part of a complex cell.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    pub value: f64,
    /// What the reference has beyond that.
    rest: f64,
    pub tolerance: f64,
    /// The size of its terms together, which no cancellation shrinks.
    pub scale: f64,
    may_overflow: bool,
}

impl Expected {
    /// A sum of `terms` products, added in any order. `magnitude` is the sum of the absolute values
    /// of those that are finite.
    pub fn worst_case(value: DoubleDouble, magnitude: f64, growth: Growth) -> Self {
        let tolerance = growth.relative * magnitude + growth.absolute;
        let may_overflow = magnitude + tolerance > growth.largest;
        Self { tolerance, scale: magnitude, may_overflow, ..Self::exactly(value) }
    }

    /// The dot product of two independent random vectors, whose Euclidean norms multiply to
    /// `norms`.
    pub fn statistical(value: DoubleDouble, norms: f64, Precision { unit, .. }: Precision) -> Self {
        Self { tolerance: RANDOM_UNITS * unit * norms, scale: norms, ..Self::exactly(value) }
    }

    /// A value that is only moved.
    pub fn exactly(value: DoubleDouble) -> Self {
        let DoubleDouble { high: value, low: rest } = value.normalized();
        Self { value, rest, tolerance: 0.0, scale: 0.0, may_overflow: false }
    }

    /// As [`statistical`](Self::statistical), for so many `terms` in a tensor core, whose errors
    /// all lean one way: it cuts some 4 units off the running sum after every 16 terms, and that
    /// sum stays within 5 deviations.
    pub fn cut_off(value: DoubleDouble, norms: f64, terms: usize) -> Self {
        let drift = 4.0 * 5.0 / 16.0 * (terms as f64).sqrt();
        Self::statistical(value, norms * (1.0 + drift / RANDOM_UNITS), Precision::SINGLE)
    }

    /// The same cell, with a term that is scaled and added after the sum.
    pub fn plus(self, term: f64, precision: Precision) -> Self {
        let value = self.value + term;
        let tolerance = self.tolerance + 2.0 * precision.unit * (term.abs() + value.abs());
        Self { value, tolerance, scale: self.scale + term.abs(), ..self }
    }

    /// The same cell, rounded once more to be stored as `dtype`.
    pub fn stored_as(self, dtype: Dtype) -> Self {
        let Some(Narrow { unit, tiny, largest }) = dtype.narrow() else { return self };
        let reach = if self.value.is_finite() { self.value.abs() + self.tolerance } else { 0.0 };
        Self {
            tolerance: self.tolerance + (unit * reach).max(tiny / 2.0),
            may_overflow: self.may_overflow || reach > largest,
            ..self
        }
    }

    /// It is infinite, and never NaN, where only one of the two is a number, or the reference has overflowed.
    pub fn error_of(&self, actual: f64) -> f64 {
        match (actual - self.value - self.rest).abs() {
            _ if self.scale.is_infinite() && !self.value.is_finite() => f64::INFINITY,
            error if !error.is_nan() => error,
            _ if actual == self.value || (actual.is_nan() && self.value.is_nan()) => 0.0,
            _ => f64::INFINITY,
        }
    }

    pub fn admits(&self, Actual { value: actual, is_unwritten, .. }: Actual) -> bool {
        if is_unwritten {
            false
        } else if self.scale.is_infinite() {
            // Its finite terms pass f64, so what comes of them hangs on their order.
            true
        } else if self.value.is_nan() {
            actual.is_nan()
        } else if actual.is_finite() {
            abs_diff_eq!(actual - self.value, self.rest, epsilon = self.tolerance)
        } else {
            self.may_overflow || actual == self.value
        }
    }
}

/// How much error a sum of some length can gather.
#[derive(Clone, Copy)]
pub struct Growth {
    relative: f64,
    absolute: f64,
    largest: f64,
}

impl Growth {
    /// For a cell of a matrix product with sums of `k` terms.
    pub fn of_product(k: usize, precision: Precision) -> Self {
        Self::of_roundings(k + SPARE_ROUNDINGS, precision)
    }

    /// For a sum of `count` terms that are added atomically, which flushes a subnormal term or
    /// total to zero.
    pub fn of_atomic_additions(count: usize, precision: Precision) -> Self {
        let plain = Self::of_roundings(count, precision);
        Self { absolute: plain.absolute + 2.0 * count as f64 * precision.least_normal, ..plain }
    }

    /// For a value that goes through at most `count` roundings.
    pub fn of_roundings(count: usize, precision: Precision) -> Self {
        // (1 + u)^count - 1. It is capped so that a magnitude of zero still gives zero.
        let relative = (count as f64 * precision.unit.ln_1p()).exp_m1().min(f64::MAX);
        Self { relative, absolute: count as f64 * precision.tiny(), largest: precision.largest }
    }
}
