//! The verdict on a result, and how its cells add up to it.

use std::fmt;

use warpsmith_base::{Matrix, Region};

use super::bounds::{Expected, POISON};

/// How a result compares with the reference.
#[derive(Clone, Copy, Debug)]
pub struct Accuracy {
    /// The Frobenius norm of the difference over that of the reference, among finite cells.
    pub relative_error: f64,
    /// The first cell that is out of bounds, row by row. The result is verified if there is none.
    pub mismatch: Option<Mismatch>,
}

/// A cell that no correct computation could have given.
#[derive(Clone, Copy, Debug)]
pub struct Mismatch {
    /// Its row, from 0.
    pub row: usize,
    /// Its column, from 0.
    pub col: usize,
    /// What the result holds.
    pub actual: f32,
    /// What the reference holds.
    pub expected: f64,
    /// How far apart the two may be.
    pub tolerance: f64,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { row, col, actual, expected, tolerance } = self;
        write!(f, "row {row}, column {col} ")?;
        if actual.to_bits() == POISON.to_bits() {
            write!(f, "was never written")?;
        } else {
            write!(f, "is {actual:?}")?;
        }
        write!(f, ", but should be {expected:?} (to within {tolerance:.1e})")
    }
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    squared_error: f64,
    squared_norm: f64,
    mismatch: Option<Mismatch>,
}

impl Tally {
    pub fn of_region(output: &Matrix, region: &Region, expected: &[Expected]) -> Self {
        let mut tally = Self::default();
        region.cells().zip(expected).for_each(|(at, cell)| tally.add(at, output[at], cell));
        tally
    }

    pub fn add(&mut self, (row, col): (usize, usize), actual: f32, cell: &Expected) {
        if actual.is_finite() && cell.value.is_finite() {
            self.squared_error += (f64::from(actual) - cell.value).powi(2);
            self.squared_norm += cell.value.powi(2);
        }
        if self.mismatch.is_none() && !cell.admits(actual) {
            let (expected, tolerance) = (cell.value, cell.tolerance);
            self.mismatch = Some(Mismatch { row, col, actual, expected, tolerance });
        }
    }

    pub fn merge(self, other: Self) -> Self {
        let mismatches = self.mismatch.into_iter().chain(other.mismatch);
        Self {
            squared_error: self.squared_error + other.squared_error,
            squared_norm: self.squared_norm + other.squared_norm,
            mismatch: mismatches.min_by_key(|mismatch| (mismatch.row, mismatch.col)),
        }
    }
}

impl From<Tally> for Accuracy {
    fn from(Tally { squared_error, squared_norm, mismatch }: Tally) -> Self {
        let relative_error =
            if squared_error == 0.0 { 0.0 } else { (squared_error / squared_norm).sqrt() };
        Self { relative_error, mismatch }
    }
}
