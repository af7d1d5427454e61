//! The types that a matrix can have on a device.

use std::fmt;

use half::{bf16, f16};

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
    /// IEEE double precision.
    F64,
    /// A real and an imaginary f32: NumPy's `complex64`.
    C32,
    /// A real and an imaginary f64: NumPy's `complex128`.
    C64,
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
    pub const ALL: [Self; 6] = [Self::F32, Self::F16, Self::Bf16, Self::F64, Self::C32, Self::C64];

    /// What `--dtype` calls it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::F64 => "f64",
            Self::C32 => "c32",
            Self::C64 => "c64",
        }
    }

    /// The bytes of one element.
    pub const fn width(self) -> usize {
        match self {
            Self::F16 | Self::Bf16 => 2,
            Self::F32 => 4,
            Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    /// Whether an element is a real and an imaginary part.
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::C32 | Self::C64)
    }

    /// Whether it is f64, or a complex number of those.
    pub const fn is_double(self) -> bool {
        matches!(self.part(), Self::F64)
    }

    /// Whether it has values that no f32 holds.
    pub const fn is_wide(self) -> bool {
        self.width() > 4
    }

    /// The type of each part of a complex element, or a real type itself.
    pub const fn part(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            real => real,
        }
    }

    /// The type in which it is computed, and in which the host holds it: f32 for those of 16 bits.
    pub const fn working(self) -> Self {
        if self.is_wide() { self } else { Self::F32 }
    }

    /// The bytes of a matrix of it, which may be more than any machine has.
    pub fn bytes(self, size: Size) -> u128 {
        size.cells().saturating_mul(self.width() as u128)
    }

    /// Its limits, if it has 16 bits.
    pub fn narrow(self) -> Option<Narrow> {
        let [epsilon, tiny, largest]: [f64; 3] = match self {
            Self::F16 => [f16::EPSILON, f16::MIN_POSITIVE_SUBNORMAL, f16::MAX].map(f64::from),
            Self::Bf16 => [bf16::EPSILON, bf16::MIN_POSITIVE_SUBNORMAL, bf16::MAX].map(f64::from),
            _ => return None,
        };
        Some(Narrow { unit: epsilon / 2.0, tiny, largest })
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
