//! Points in a device's queue, to wait for and to time by.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::gpu::{Gpu, Marker};
use crate::{Error, Result};

/// The point in a device's queue at which it was [recorded](crate::Device::record).
#[derive(Clone)]
pub struct Event(Clock);

#[derive(Clone)]
enum Clock {
    Gpu(Arc<Marker>),
    /// The emulator does all work as it is queued.
    Host(Instant),
}

impl Event {
    pub(crate) fn record(gpu: Option<&Arc<Gpu>>) -> Result<Self> {
        gpu.map_or(Ok(Self(Clock::Host(Instant::now()))), |gpu| Marker::record(gpu).map(Self::of))
    }

    pub(crate) fn of(marker: Marker) -> Self {
        Self(Clock::Gpu(marker.into()))
    }

    pub(crate) fn marker(&self) -> Option<&Marker> {
        if let Clock::Gpu(marker) = &self.0 { Some(marker) } else { None }
    }

    /// Waits until it has happened.
    pub fn wait(&self) -> Result<()> {
        self.marker().map_or(Ok(()), Marker::wait)
    }

    /// Whether it has.
    pub fn is_done(&self) -> Result<bool> {
        self.marker().map_or(Ok(true), Marker::is_passed)
    }

    /// Waits for both, and returns the time from `start`, which must be of the same GPU, to this.
    pub fn time_since(&self, start: &Self) -> Result<Duration> {
        match (&self.0, &start.0) {
            (Clock::Gpu(end), Clock::Gpu(start)) => end.time_since(start),
            (Clock::Host(end), Clock::Host(start)) => Ok(end.saturating_duration_since(*start)),
            _ => Err(Error::ForeignEvent),
        }
    }
}

/// The time that some queued work takes.
pub struct Timing {
    pub(crate) start: Event,
    pub(crate) end: Event,
}

impl Timing {
    /// Waits for the work to end, and returns how long it took.
    pub fn wait(&self) -> Result<Duration> {
        self.end.time_since(&self.start)
    }
}
