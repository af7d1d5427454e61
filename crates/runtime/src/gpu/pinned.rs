//! Some bytes of pinned host memory.

use std::ptr::{self, NonNull};
use std::slice;
use std::sync::Arc;

use cust::error::CudaError;
use cust::memory::{AsyncCopyDestination, cuda_free_locked, cuda_malloc_locked};

use super::{Gpu, GpuMemory, Marker};
use crate::{Bytes, Error, Result};

pub struct PinnedMemory {
    bytes: NonNull<[u8]>,
    gpu: Arc<Gpu>,
}

// SAFETY: it owns its bytes, as a `Box` would.
unsafe impl Send for PinnedMemory {}

impl PinnedMemory {
    /// At least one zero.
    pub fn new(gpu: &Arc<Gpu>, needed: Bytes) -> Result<Self> {
        let len = isize::try_from(needed.0).map_err(|_| Error::HostAllocation(needed))? as usize;
        let start = gpu.call("allocate pinned memory", || {
            // SAFETY: the memory is written before it is read.
            match unsafe { cuda_malloc_locked::<u8>(len) } {
                Err(CudaError::OutOfMemory) => Ok(ptr::null_mut()),
                other => other,
            }
        })?;
        let start = NonNull::new(start).ok_or(Error::HostAllocation(needed))?;
        // SAFETY: that many bytes were just allocated.
        unsafe { start.write_bytes(0, len) };
        Ok(Self { bytes: NonNull::slice_from_raw_parts(start, len), gpu: gpu.clone() })
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// # Safety
    /// No copy may be under way.
    pub unsafe fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts_mut(self.bytes.cast().as_ptr(), self.len()) }
    }

    /// Queues a copy to or from `other`, which comes after an `earlier` one. Returns its end.
    ///
    /// # Safety
    /// Both must be as long, and until that end the host may neither use nor free this.
    pub unsafe fn copy(
        &self,
        other: &GpuMemory,
        is_upload: bool,
        earlier: Option<&Marker>,
    ) -> Result<Marker> {
        let gpu = other.gpu();
        earlier.iter().try_for_each(|earlier| earlier.hold_up(gpu))?;
        // SAFETY: the caller's promise. cust only takes the address of the host's bytes.
        gpu.call("copy pinned memory", || unsafe {
            let (mut buffer, host) = (other.buffer, &mut *self.bytes.as_ptr());
            match is_upload {
                true => buffer.async_copy_from(host, &gpu.stream),
                false => buffer.async_copy_to(host, &gpu.stream),
            }
        })?;
        // With no marker to wait for, the copy must end here.
        Marker::record(gpu).inspect_err(|_| _ = gpu.synchronize())
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        let _entered = self.gpu.enter();
        // SAFETY: allocated in `new`, and no copy is under way.
        _ = unsafe { cuda_free_locked(self.bytes.cast::<u8>().as_ptr()) };
    }
}
