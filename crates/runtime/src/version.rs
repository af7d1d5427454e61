//! Version numbers.

use std::fmt;

/// The version of the driver API that cust is built against.
pub const OLDEST_DRIVER: Version = Version { major: 11, minor: 4 };

/// A compute capability, or the CUDA version of a driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// The number before the point.
    pub major: u32,
    /// The number after it.
    pub minor: u32,
}

impl Version {
    /// 8.6 for `sm_86`.
    pub const fn from_sm(sm: u32) -> Self {
        Self { major: sm / 10, minor: sm % 10 }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
