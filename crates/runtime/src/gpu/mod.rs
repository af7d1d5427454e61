//! A real GPU, through cust. No other part of warpsmith talks to the driver.

mod bus;
mod dependent;
mod discover;
mod jit_cache;
mod memory;
mod modules;
mod panics;
mod pool;
mod staging;
mod tensor_map;

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cust::context::{Context, CurrentContext};
use cust::error::{CudaError, CudaResult};
use cust::event::{Event, EventFlags};
use cust::stream::{Stream, StreamFlags};
use cust::sys;

use crate::{Bytes, Error, Result};
pub use bus::{BusTimes, CopyTimes};
pub use dependent::with_waits;
pub use discover::{GpuInfo, Version, list_gpus};
pub use memory::GpuMemory;
pub use modules::{Modules, Occupancy};
use panics::PanicSlot;
pub use pool::Pool;
use staging::Staging;
pub use tensor_map::{Descriptor, TileLayout};

/// One card, with the one stream on which all its work is queued.
pub struct Gpu {
    pub info: GpuInfo,
    staging: Mutex<Option<Staging>>,
    panic_slot: PanicSlot,
    stream: Arc<Stream>,
    // Last, so that it outlives the rest.
    context: Context,
}

impl Gpu {
    /// With no `stream` given, it makes one.
    pub fn open(ordinal: u32, stream: Option<Arc<Stream>>) -> Result<Self> {
        let (device, info) = discover::find(ordinal)?;
        let is_foreign = stream.is_some();
        let open = || {
            let context = Context::new(device)?;
            let stream =
                stream.map_or_else(|| Stream::new(StreamFlags::DEFAULT, None).map(Arc::new), Ok)?;
            let panic_slot = PanicSlot::new()?;
            Ok(Self { info, staging: Mutex::new(None), panic_slot, stream, context })
        };
        let gpu = open().map_err(|error| driver_error("open the GPU", error))?;
        if is_foreign && !gpu.stream_is_in_context() {
            return Err(Error::ForeignStream { ordinal });
        }
        Ok(gpu)
    }

    fn stream_is_in_context(&self) -> bool {
        let mut context = ptr::null_mut();
        // SAFETY: the stream is live. If the call fails, the context stays null.
        unsafe { sys::cuStreamGetCtx(self.stream.as_inner(), &mut context) };
        context == self.context.as_raw()
    }

    pub fn free_memory(&self) -> Result<Bytes> {
        let (free, _) = self.call("measure the free memory", cust::memory::mem_get_info)?;
        Ok(Bytes(free as u128))
    }

    pub fn synchronize(&self) -> Result<()> {
        self.call("finish the queued work", || self.stream.synchronize())
    }

    pub fn raw_stream(&self) -> Result<*mut c_void> {
        self.call("enter the GPU's context", || Ok(self.stream.as_inner().cast()))
    }

    /// Calls the driver in this GPU's context, from whichever thread.
    fn call<T>(&self, action: &'static str, call: impl FnOnce() -> CudaResult<T>) -> Result<T> {
        CurrentContext::set_current(&self.context).and_then(|()| call()).map_err(|error| {
            // After a panic every call fails, and the panic is the real cause.
            let panic = self.panic_slot.fault().map(|fault| Error::Fault(Box::new(fault)));
            panic.unwrap_or_else(|| driver_error(action, error))
        })
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // A running kernel may yet write to the panic slot. An error has nobody left to go to.
        let _ = self.synchronize();
    }
}

fn driver_error(action: &'static str, error: CudaError) -> Error {
    use CudaError::*;
    match error {
        IllegalAddress
        | MisalignedAddress
        | IllegalInstruction
        | InvalidAddressSpace
        | InvalidProgramCounter
        | HardwareStackError
        | LaunchFailed
        | AssertError => Error::Crash(describe(error)),
        OutOfMemory => Error::DriverOutOfMemory { action },
        _ => Error::Driver { action, reason: describe(error) },
    }
}

/// cust puts the driver's words in quotes, and its `Display` can fail, which `to_string` turns
/// into a panic.
fn describe(error: CudaError) -> String {
    use std::fmt::Write;
    let mut words = String::new();
    match write!(words, "{error}") {
        Ok(()) => words.trim_matches('"').to_owned(),
        Err(_) => format!("{error:?}"),
    }
}

/// The driver's own words for a result, which cust may have no name for.
fn describe_raw(result: sys::CUresult) -> String {
    let mut words = ptr::null();
    // SAFETY: the driver leaves the pointer null, or points it at a static C string.
    unsafe {
        sys::cuGetErrorString(result, &mut words);
        let words =
            words.as_ref().map(|words| CStr::from_ptr(words).to_string_lossy().into_owned());
        words.unwrap_or_else(|| format!("error {}", result as u32))
    }
}

/// A point in a GPU's queue, which notes the time when the GPU passes it.
pub struct Marker {
    event: Event,
    gpu: Arc<Gpu>,
}

impl Marker {
    pub fn record(gpu: &Arc<Gpu>) -> Result<Self> {
        gpu.call("record a time", || {
            let event = Event::new(EventFlags::DEFAULT)?;
            event.record(&gpu.stream)?;
            Ok(Self { event, gpu: gpu.clone() })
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
