//! The description of a card, whether it is in this machine or is played by the emulator.

use std::fmt;

use warpsmith_device::kernel::Arch;

use crate::version::OLDEST_DRIVER;
use crate::{Bytes, Error, Result, Version};

/// What a card is and has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuInfo {
    /// Its number on this machine.
    pub ordinal: u32,
    /// Its product name.
    pub name: String,
    /// Its compute capability.
    pub capability: Version,
    /// Its streaming multiprocessors.
    pub sms: u32,
    /// The most threads that one of them can hold.
    pub threads_per_sm: u32,
    /// Its L2 cache.
    pub cache: Bytes,
    /// Its memory.
    pub memory: Bytes,
    /// The most shared memory that one block can have.
    pub shared_bytes: u32,
    /// The CUDA version of its driver.
    pub driver: Version,
}

impl GpuInfo {
    /// Checks that the card and its driver can run `kernel`, which needs `arch`.
    pub fn check_runs(&self, kernel: &'static str, arch: Arch) -> Result<()> {
        let has = self.capability;
        if !arch.runs_on(has.major * 10 + has.minor) {
            return Err(Error::WrongCard { kernel, arch, gpu: self.to_string(), has });
        }
        let needs =
            if arch == Arch::Sm90a { Version { major: 12, minor: 0 } } else { OLDEST_DRIVER };
        if self.driver < needs {
            return Err(Error::DriverTooOldFor { kernel, needs, has: self.driver });
        }
        Ok(())
    }
}

impl fmt::Display for GpuInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "GPU {} ({})", self.ordinal, self.name)
    }
}
