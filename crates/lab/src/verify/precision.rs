//! What the two real working types can hold, and what a result holds where nothing was written.

use std::fmt;

use warpsmith_base::{Dtype, Value};

/// What outputs hold before a kernel runs. It is a signalling NaN, which no arithmetic produces, so
/// an unwritten cell is caught even where the right answer is NaN.
pub const POISON: f32 = f32::from_bits(0x7fa5_a5a5);

/// The word that an output of a working type is filled with. Two of the one for f64 make such a NaN too.
pub fn poison_word(dtype: Dtype) -> u32 {
    if dtype.is_double() { 0x7ff5_a5a5 } else { POISON.to_bits() }
}

/// The arithmetic of f32 or of f64.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Precision {
    /// The most that one rounding changes a value, relative to it.
    pub unit: f64,
    pub least_normal: f64,
    pub largest: f64,
}

impl Precision {
    pub const SINGLE: Self = Self {
        unit: f32::EPSILON as f64 / 2.0,
        least_normal: f32::MIN_POSITIVE as f64,
        largest: f32::MAX as f64,
    };
    pub const DOUBLE: Self =
        Self { unit: f64::EPSILON / 2.0, least_normal: f64::MIN_POSITIVE, largest: f64::MAX };

    /// That in which a `dtype` is computed.
    pub fn of(dtype: Dtype) -> Self {
        if dtype.is_double() { Self::DOUBLE } else { Self::SINGLE }
    }

    /// The smallest value above zero: what a rounding may cost among the subnormals.
    pub fn tiny(self) -> f64 {
        2.0 * self.unit * self.least_normal
    }
}

/// What the reference for a `dtype` is computed in.
pub fn name_of_reference(dtype: Dtype) -> &'static str {
    if dtype.is_double() { "double-double" } else { "f64" }
}

/// What a result holds in a cell, or in one part of a complex cell.
#[derive(Clone, Copy, Debug)]
pub struct Actual {
    /// The number.
    pub value: f64,
    /// Whether it is still the poison.
    pub is_unwritten: bool,
    pub(super) dtype: Dtype,
    is_imaginary: bool,
}

impl Actual {
    /// The real `part` of a `cell`, which is 0, or its imaginary one.
    #[inline]
    pub fn of<T: Value>(cell: T, part: usize) -> Self {
        let number = [T::parts(&[cell])[part]];
        let is_unwritten = bytemuck::cast_slice::<_, u32>(&number)
            .iter()
            .all(|&word| word == poison_word(T::DTYPE));
        Self { value: number[0].into(), is_unwritten, dtype: T::DTYPE, is_imaginary: part == 1 }
    }

    /// Where it is, in words.
    pub(super) fn place(self, row: usize, col: usize) -> String {
        let part = match (self.dtype.is_complex(), self.is_imaginary) {
            (false, _) => "",
            (true, false) => "the real part of ",
            (true, true) => "the imaginary part of ",
        };
        format!("{part}row {row}, column {col}")
    }
}

impl fmt::Display for Actual {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.dtype.part() {
            Dtype::F64 => write!(f, "{:?}", self.value),
            _ => write!(f, "{:?}", self.value as f32),
        }
    }
}
