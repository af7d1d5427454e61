//! A card's primary context, which is the thread's current one only for as long as we need it.

use std::ptr;

use cust::device::Device;
use cust::sys::{self, CUcontext, CUdevice, CUresult};

use super::driver::describe_raw;
use crate::{Error, Result};

/// cust's `Context` will not do: making one replaces the thread's.
pub struct Primary {
    context: CUcontext,
    device: CUdevice,
}

// SAFETY: a context may be current on any number of threads.
unsafe impl Send for Primary {}
// SAFETY: as for `Send`.
unsafe impl Sync for Primary {}

/// Gives the thread back the context that it had, or none, when it is dropped.
#[must_use]
pub struct Entered {
    /// A raw pointer also keeps this on its thread.
    pushed: Option<CUcontext>,
}

impl Primary {
    pub fn retain(device: Device) -> Result<Self> {
        let (mut context, device) = (ptr::null_mut(), device.as_raw());
        // SAFETY: the pointer is valid.
        check("open the GPU", unsafe { sys::cuDevicePrimaryCtxRetain(&mut context, device) })?;
        Ok(Self { context, device })
    }

    pub fn as_raw(&self) -> CUcontext {
        self.context
    }

    pub fn enter(&self) -> Result<Entered> {
        let mut current = ptr::null_mut();
        // SAFETY: the pointer is valid. If the call fails, it stays null.
        unsafe { sys::cuCtxGetCurrent(&mut current) };
        if current == self.context {
            return Ok(Entered { pushed: None });
        }
        // Unlike setting it back, a pop also restores a context that has been destroyed.
        // SAFETY: the context is retained.
        check(ENTER, unsafe { sys::cuCtxPushCurrent_v2(self.context) })?;
        Ok(Entered { pushed: Some(self.context) })
    }

    /// Replaces the thread's context for good.
    pub fn make_current(&self) -> Result<()> {
        // SAFETY: the context is retained.
        check(ENTER, unsafe { sys::cuCtxSetCurrent(self.context) })
    }
}

impl Drop for Primary {
    fn drop(&mut self) {
        // SAFETY: it was retained once. An error has nobody left to go to.
        unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        if let Some(popped) = &mut self.pushed {
            // SAFETY: the pointer is valid.
            unsafe { sys::cuCtxPopCurrent_v2(popped) };
        }
    }
}

const ENTER: &str = "enter the GPU's context";

fn check(action: &'static str, result: CUresult) -> Result<()> {
    match result {
        CUresult::CUDA_SUCCESS => Ok(()),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => Err(Error::DriverOutOfMemory { action }),
        _ => Err(Error::Driver { action, reason: describe_raw(result) }),
    }
}
