//! The types that a matrix can have on a device.

use std::fmt;

use half::{bf16, f16};
use rayon::prelude::*;

use crate::size::Size;

/// The type of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dtype {
    /// IEEE single precision.
    F32,
    /// IEEE half precision.
    F16,
    /// bfloat16.
    Bf16,
}

/// The limits of a type that is narrower than f32.
pub struct Narrow {
    /// The most that rounding to it changes a value, relative to it.
    pub unit: f64,
    /// Its smallest value above zero.
    pub tiny: f64,
    /// Its largest finite value.
    pub largest: f64,
}

impl Dtype {
    /// Every type.
    pub const ALL: [Self; 3] = [Self::F32, Self::F16, Self::Bf16];

    /// What `--dtype` calls it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
        }
    }

    /// The bytes of one element.
    pub const fn width(self) -> usize {
        if matches!(self, Self::F32) { 4 } else { 2 }
    }

    /// The bytes of a matrix of it, which may be more than any machine has.
    pub fn bytes(self, size: Size) -> u128 {
        size.cells().saturating_mul(self.width() as u128)
    }

    /// Its limits, unless it is f32.
    pub fn narrow(self) -> Option<Narrow> {
        let [epsilon, tiny, largest]: [f64; 3] = match self {
            Self::F32 => return None,
            Self::F16 => [f16::EPSILON, f16::MIN_POSITIVE_SUBNORMAL, f16::MAX].map(f64::from),
            Self::Bf16 => [bf16::EPSILON, bf16::MIN_POSITIVE_SUBNORMAL, bf16::MAX].map(f64::from),
        };
        Some(Narrow { unit: epsilon / 2.0, tiny, largest })
    }

    /// The nearest value of this type.
    pub fn round(self, value: f32) -> f32 {
        match self {
            Self::F32 => value,
            Self::F16 => f16::from_f32(value).to_f32(),
            Self::Bf16 => bf16::from_f32(value).to_f32(),
        }
    }

    /// Rounds every value.
    pub fn round_all(self, values: &mut [f32]) {
        if self != Self::F32 {
            values.par_iter_mut().with_min_len(1 << 14).for_each(|x| *x = self.round(*x));
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
