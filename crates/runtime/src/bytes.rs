//! Amounts of memory.

use std::fmt;

/// An amount of memory. It is 128 bits wide so that sizes which no machine has can still be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bytes(pub u128);

impl Bytes {
    /// The size of `count` values of `T`.
    pub fn of<T>(count: u128) -> Self {
        Self(count.saturating_mul(size_of::<T>() as u128))
    }
}

impl std::ops::Add for Bytes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let bytes = self.0;
        let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB")];
        match units.into_iter().find(|(size, _)| bytes as f64 >= *size) {
            Some((size, unit)) => write!(f, "{bytes} bytes ({:.1} {unit})", bytes as f64 / size),
            None => write!(f, "{bytes} bytes"),
        }
    }
}
