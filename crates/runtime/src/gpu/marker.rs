//! The GPU's own clock.

use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::time::Duration;

use cust::event::{Event, EventFlags, EventStatus};
use cust::sys;

use super::Gpu;
use crate::Result;

/// A point in a GPU's queue, which notes the time when the GPU passes it.
pub struct Marker {
    event: ManuallyDrop<Event>,
    gpu: Arc<Gpu>,
}

impl Marker {
    pub fn record(gpu: &Arc<Gpu>) -> Result<Self> {
        gpu.call("record a time", || {
            let event = Event::new(EventFlags::DEFAULT)?;
            event.record(&gpu.stream)?;
            Ok(Self { event: ManuallyDrop::new(event), gpu: gpu.clone() })
        })
    }

    pub fn wait(&self) -> Result<()> {
        self.gpu.call("wait for an event", || self.event.synchronize())
    }

    pub fn is_passed(&self) -> Result<bool> {
        Ok(self.gpu.call("ask for an event", || self.event.query())? == EventStatus::Ready)
    }

    /// Has the later work of `gpu` wait for it.
    pub fn hold_up(&self, gpu: &Gpu) -> Result<()> {
        // SAFETY: an `Event` holds only the driver's handle, which cust's own call would destroy.
        gpu.call("wait for an event", || unsafe {
            let event = std::mem::transmute_copy::<Event, sys::CUevent>(&self.event);
            match sys::cuStreamWaitEvent(gpu.stream.as_inner(), event, 0) {
                sys::CUresult::CUDA_SUCCESS => Ok(()),
                // A wait of the host's will do as well, or will name the error.
                _ => self.event.synchronize(),
            }
        })
    }

    pub fn time_since(&self, start: &Self) -> Result<Duration> {
        let milliseconds = self.gpu.call("finish the timed work", || {
            start.event.synchronize()?;
            self.event.synchronize()?;
            self.event.elapsed_time_f32(&start.event)
        })?;
        Ok(Duration::from_secs_f64(f64::from(milliseconds).max(0.0) / 1e3))
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        let _entered = self.gpu.enter();
        // SAFETY: nothing uses it after this.
        unsafe { ManuallyDrop::drop(&mut self.event) };
    }
}
