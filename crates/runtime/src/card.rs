//! Cards that the emulator can play. The figures are those of NVIDIA's architecture papers, and of
//! the CUDA Programming Guide's table of compute capabilities.

use std::fmt;

use crate::{Bytes, GpuInfo, Version};

/// A card whose description is built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Card {
    /// Hopper: the H100 SXM with 80 GB.
    H100,
    /// Ampere: the A100 SXM with 80 GB.
    A100,
    /// Turing: the T4.
    T4,
}

impl Card {
    /// Every card.
    pub const ALL: &[Self] = &[Self::H100, Self::A100, Self::T4];

    /// Its name in lower case, as a command takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::H100 => "h100",
            Self::A100 => "a100",
            Self::T4 => "t4",
        }
    }

    /// What it is and has, with a driver that runs all its kernels.
    pub fn info(self) -> GpuInfo {
        let (sm, sms, threads_per_sm, cache_mib, memory_gib, shared_kib) = match self {
            Self::H100 => (90, 132, 2048, 50, 80, 227),
            Self::A100 => (80, 108, 2048, 40, 80, 163),
            Self::T4 => (75, 40, 1024, 4, 16, 64),
        };
        GpuInfo {
            ordinal: 0,
            name: format!("emulated {self}"),
            capability: Version::from_sm(sm),
            sms,
            threads_per_sm,
            cache: Bytes(cache_mib << 20),
            memory: Bytes(memory_gib << 30),
            shared_bytes: shared_kib << 10,
            driver: Version { major: 12, minor: 0 },
        }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name().to_uppercase())
    }
}
