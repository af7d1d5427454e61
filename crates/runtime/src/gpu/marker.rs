//! The GPU's own clock.

use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::time::Duration;

use cust::event::{Event, EventFlags};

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

    pub fn time_since(&self, start: &Self) -> Result<Duration> {
        let milliseconds = self.gpu.call("finish the timed work", || {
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
