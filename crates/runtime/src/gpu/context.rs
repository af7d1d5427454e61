//! An open GPU.

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Mutex};

use cust::context::{Context, CurrentContext};
use cust::error::CudaResult;
use cust::stream::{Stream, StreamFlags};
use cust::sys;

use super::discover;
use super::driver::driver_error;
use super::panics::PanicSlot;
use super::staging::Staging;
use crate::{Bytes, Error, GpuInfo, Result};

/// One card, with the one stream on which all its work is queued.
pub struct Gpu {
    pub info: GpuInfo,
    pub(super) staging: Mutex<Option<Staging>>,
    pub(super) panic_slot: PanicSlot,
    pub(super) stream: Arc<Stream>,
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
    pub(super) fn call<T>(
        &self,
        action: &'static str,
        call: impl FnOnce() -> CudaResult<T>,
    ) -> Result<T> {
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
