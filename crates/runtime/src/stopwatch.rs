//! Times each launch on a device.

use std::sync::{Arc, Mutex, PoisonError};

use warpsmith_device::Launch;
use warpsmith_device::kernel::KernelInfo;

use crate::{Bytes, Timing};

/// Collects the launches of a device from [`with_stopwatch`](crate::Device::with_stopwatch).
#[derive(Clone, Default)]
pub struct Stopwatch(Arc<Mutex<Vec<Lap>>>);

/// One launch.
#[non_exhaustive]
pub struct Lap {
    /// What ran.
    pub kernel: KernelInfo,
    /// Its grid and block.
    pub launch: Launch,
    /// The size of all the buffers that it was given.
    pub bytes: Bytes,
    /// How long it takes.
    pub timing: Timing,
}

impl Stopwatch {
    /// Those since the last call.
    pub fn take_laps(&self) -> Vec<Lap> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn add(&self, lap: Lap) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(lap);
    }
}
