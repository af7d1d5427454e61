//! Host memory that a GPU can copy by itself, while the host goes on.

use bytemuck::Pod;

use crate::gpu::PinnedMemory;
use crate::memory::Memory;
use crate::{Buffer, Bytes, Device, Error, Event, Result};

/// An array in pinned host memory. Every look at it first waits for the copy that is under way.
pub struct Pinned<T> {
    values: Values<T>,
    last_copy: Option<Event>,
}

enum Values<T> {
    Pinned(PinnedMemory),
    /// For the emulator, or if there are none.
    Plain(Vec<T>),
}

impl Device {
    /// So many zeros, in pinned memory.
    pub fn alloc_pinned<T: Pod>(&self, len: usize) -> Result<Pinned<T>> {
        let bytes = Bytes::of::<T>(len as u128);
        let values = match self.as_gpu().filter(|_| bytes.0 > 0) {
            Some(gpu) => Values::Pinned(PinnedMemory::new(gpu, bytes)?),
            None => Values::Plain(
                bytemuck::try_zeroed_vec(len).map_err(|()| Error::HostAllocation(bytes))?,
            ),
        };
        Ok(Pinned { values, last_copy: None })
    }
}

impl<T: Pod> Pinned<T> {
    /// Its elements, once no copy is under way.
    pub fn values(&mut self) -> Result<&mut [T]> {
        self.last_copy.iter().try_for_each(Event::wait)?;
        self.last_copy = None;
        Ok(match &mut self.values {
            // SAFETY: no copy is under way.
            Values::Pinned(memory) => bytemuck::cast_slice_mut(unsafe { memory.bytes() }),
            Values::Plain(values) => values,
        })
    }

    /// Queues a copy of it to `buffer`, which must be as long, on the buffer's stream.
    pub fn upload_to(&mut self, buffer: &mut Buffer<T>) -> Result<()> {
        if self.queue_copy(buffer, true)? { Ok(()) } else { buffer.write(self.values()?) }
    }

    /// Likewise from `buffer`.
    pub fn download_from(&mut self, buffer: &Buffer<T>) -> Result<()> {
        if self.queue_copy(buffer, false)? { Ok(()) } else { buffer.read(self.values()?) }
    }

    /// Returns whether there was a GPU to queue it on.
    fn queue_copy(&mut self, buffer: &Buffer<T>, is_upload: bool) -> Result<bool> {
        let (Values::Pinned(pinned), Memory::Gpu(memory)) = (&self.values, &buffer.memory) else {
            return Ok(false);
        };
        buffer.check_len((pinned.len() / size_of::<T>()) as u128)?;
        let earlier = self.last_copy.as_ref().and_then(Event::marker);
        // SAFETY: the lengths agree, and the event keeps the host away from the memory.
        let marker = unsafe { pinned.copy(memory, is_upload, earlier) }?;
        self.last_copy = Some(Event::of(marker));
        Ok(true)
    }
}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        // If the wait fails, the context has ended, and with it the copy.
        _ = self.last_copy.as_ref().map(Event::wait);
    }
}
