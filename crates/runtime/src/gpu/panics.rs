//! The host's end of a kernel's panic.

use std::ptr::NonNull;

use cust::error::{CudaError, CudaResult};
use cust::memory::{CopyDestination, cuda_free_locked, cuda_malloc_locked};
use cust::module::Module;
use warpsmith_device::panic_record::{ADDRESS_SYMBOL, PanicRecord, Text};

use crate::{Cause, Finding, SourceLine, Witness};

/// A [`PanicRecord`] in pinned host memory, which the GPU reaches at the same address.
pub struct PanicSlot(NonNull<PanicRecord>);

// SAFETY: the host only reads it, and only by copying it out.
unsafe impl Send for PanicSlot {}
// SAFETY: as for `Send`.
unsafe impl Sync for PanicSlot {}

impl PanicSlot {
    pub fn new() -> CudaResult<Self> {
        // SAFETY: one record is allocated, and zeroed before any use.
        unsafe {
            let record = NonNull::new(cuda_malloc_locked(1)?).ok_or(CudaError::OutOfMemory)?;
            record.write_bytes(0, 1);
            Ok(Self(record))
        }
    }

    /// Tells the panic handler of a `module`, which was made from `ptx`, where to write. PTX from
    /// elsewhere has no handler, and neither has a kernel that cannot panic.
    pub fn connect(&self, module: &Module, ptx: &str) -> CudaResult<()> {
        // compute-sanitizer counts a search for a missing symbol as an error.
        if !ptx.contains(&*ADDRESS_SYMBOL.to_string_lossy()) {
            return Ok(());
        }
        match module.get_global::<u64>(ADDRESS_SYMBOL) {
            Ok(mut variable) => variable.copy_from(&(self.0.as_ptr() as u64)),
            Err(CudaError::NotFound) => Ok(()),
            Err(error) => Err(error),
        }
    }

    pub fn fault(&self) -> Option<Finding> {
        // SAFETY: the record is allocated, and any bytes are a valid one.
        let record = unsafe { self.0.read_volatile() };
        let PanicRecord { line, index, len, block, thread, .. } = record;
        let cause = match (line, record.is_out_of_bounds) {
            (0, _) => return None,
            (_, 0) => Cause::Panic(string(&record.message)),
            _ => Cause::OutOfBounds { name: None, axis: string(&record.message), index, len },
        };
        let at = Some(SourceLine { file: string(&record.file), line });
        Some(Finding::new(None, cause).with(Witness { role: "in", block, thread, at }))
    }
}

impl Drop for PanicSlot {
    fn drop(&mut self) {
        // SAFETY: allocated in `new`. If this fails the context is dead, and frees it as it goes.
        let _ = unsafe { cuda_free_locked(self.0.as_ptr()) };
    }
}

fn string(text: &Text) -> String {
    String::from_utf8_lossy(text.bytes.get(..text.len as usize).unwrap_or_default()).into_owned()
}
