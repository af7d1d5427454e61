//! How near to the reference a result must be, to be called verified.
//!
//! The bounds say what a correct kernel could give, and for a long sum, or one that may overflow,
//! that is nearly anything. This limit does not grow with the sum.

use std::fmt;

use warpsmith_base::Dtype;

use super::bounds::Expected;
use super::precision::{Actual, Precision, name_of_reference};

/// Three digits of an f32, and as many roundings of an f64. The plainest loop keeps them for any sum of 16,000 terms that do not cancel.
const MOST_ERROR: f64 = 1e-3;

/// The limit for the results of one type.
#[derive(Clone, Copy)]
pub struct Nearness {
    pub most_error: f64,
    pub reference: &'static str,
    least_normal: f64,
    precision: Precision,
    /// Whether a cell that underflows is only counted, and held against the result as a whole.
    excuses_underflow: bool,
}

impl Nearness {
    /// What f32 cannot hold is as good as zero beside other cells, but f16 gives out at everyday
    /// values. Among random ones it is bound to, now and then.
    pub fn new(dtype: Dtype, is_random: bool) -> Self {
        let precision = Precision::of(dtype);
        let (unit, least_normal) = match dtype.narrow() {
            Some(narrow) => (narrow.unit, narrow.tiny / (2.0 * narrow.unit)),
            None => (0.0, precision.least_normal),
        };
        let excuses_underflow = is_random || dtype != Dtype::F16;
        let most_error = MOST_ERROR * (precision.unit / Precision::SINGLE.unit) + unit;
        Self {
            most_error,
            reference: name_of_reference(dtype),
            least_normal,
            precision,
            excuses_underflow,
        }
    }

    /// The likeliest reason that `actual` differs from its cell by `error`.
    pub fn cause(&self, actual: f64, error: f64, cell: &Expected) -> Cause {
        // An atomic addition flushes its terms, whose sum may be normal. The reference for f64 may underflow too.
        let is_flushed = (actual == 0.0
            || cell.value == 0.0 && self.precision == Precision::DOUBLE)
            && cell.scale < self.precision.least_normal / (2.0 * self.precision.unit);
        if error.is_infinite() {
            Cause::Overflow
        } else if is_flushed || (cell.value != 0.0 && cell.value.abs() < self.least_normal) {
            Cause::Underflow
        } else if self.is_exceeded(error, cell) {
            Cause::LongSum
        } else {
            Cause::Cancellation
        }
    }

    /// Whether `error` is large even beside the terms of the cell's sum.
    pub fn is_exceeded(&self, error: f64, cell: &Expected) -> bool {
        error > self.most_error * cell.scale
    }

    pub fn excuses(&self, cause: Cause) -> bool {
        cause == Cause::Underflow && self.excuses_underflow
    }
}

/// How correct arithmetic can end far from the true result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The result, or a part of its sum, is too large for its type.
    Overflow,
    /// It is too small for its type.
    Underflow,
    /// Many roundings have added up.
    LongSum,
    /// The sum is far smaller than its terms.
    Cancellation,
}

/// The worst cell of a result that is not near the reference.
#[derive(Clone, Copy, Debug)]
pub struct Inaccuracy {
    /// Its row, from 0.
    pub row: usize,
    /// Its column, from 0.
    pub col: usize,
    /// What the result holds.
    pub actual: Actual,
    /// What the reference holds.
    pub expected: f64,
    /// The likeliest reason.
    pub cause: Cause,
}

impl fmt::Display for Inaccuracy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { row, col, actual, expected, cause } = self;
        let cause = match cause {
            Cause::Overflow => "it overflows, or a part of its sum does",
            Cause::Underflow => "it underflows",
            Cause::LongSum => "the roundings of so long a sum add up",
            Cause::Cancellation => "its terms cancel, and leave mostly their roundings",
        };
        let (place, reference) = (actual.place(*row, *col), name_of_reference(actual.dtype));
        if actual.dtype.is_double() && !expected.is_finite() {
            return write!(
                f,
                "{place} is {actual}, and cannot be checked: its terms are beyond f64"
            );
        }
        write!(f, "{place} is {actual} where {reference} gives {expected:?}: {cause}")
    }
}
