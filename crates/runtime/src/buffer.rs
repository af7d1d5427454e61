//! Memory on a device.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use crate::device::Backend;
use crate::emulator::HostMemory;
use crate::gpu::GpuMemory;
use crate::{Bytes, Device, Error, Result};

/// An array in a device's global memory.
pub struct Buffer<T> {
    pub(crate) memory: Memory,
    len: usize,
    marker: PhantomData<T>,
}

pub(crate) enum Memory {
    Gpu(GpuMemory),
    Emulator(HostMemory),
}

impl Memory {
    pub fn belongs_to(&self, device: &Device) -> bool {
        match (self, &device.backend) {
            (Self::Gpu(memory), Backend::Gpu { gpu, .. }) => memory.is_on(gpu),
            (Self::Emulator(_), Backend::Emulator(_)) => true,
            _ => false,
        }
    }
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn new(device: &Device, len: usize) -> Result<Self> {
        let bytes = Bytes::of::<T>(len as u128);
        let memory = match &device.backend {
            Backend::Gpu { gpu, pool: Some(pool), .. } => Memory::Gpu(pool.lend(gpu, bytes)?),
            Backend::Gpu { gpu, .. } => Memory::Gpu(GpuMemory::new(gpu, bytes)?),
            Backend::Emulator(options) => Memory::Emulator(HostMemory::new(options, bytes)?),
        };
        Ok(Self::over(memory, len))
    }

    pub(crate) fn over(memory: Memory, len: usize) -> Self {
        Self { memory, len, marker: PhantomData }
    }

    /// Whether it can be passed to the kernels of `device`.
    pub fn is_on(&self, device: &Device) -> bool {
        self.memory.belongs_to(device)
    }

    /// A second buffer over some of the same elements, if there can be one: they must start on a
    /// multiple of 16 bytes.
    ///
    /// # Safety
    /// The memory's owner must outlive the alias. Nothing may write through one of them while
    /// the other is being read, by the host or in the same launch.
    pub unsafe fn alias(&self, range: Range<usize>) -> Option<Self> {
        let bytes =
            range.start.checked_mul(size_of::<T>())?..range.end.checked_mul(size_of::<T>())?;
        let is_fit =
            range.start <= range.end && range.end <= self.len && bytes.start.is_multiple_of(16);
        let memory = match &self.memory {
            // SAFETY: the bytes are inside, and the rest is the caller's promise.
            Memory::Gpu(memory) if is_fit => Memory::Gpu(unsafe { memory.alias(bytes) }),
            Memory::Emulator(memory) if is_fit => Memory::Emulator(memory.alias(bytes)),
            _ => return None,
        };
        Some(Self::over(memory, range.len()))
    }

    /// The same bytes as elements of another type, or `None` if some would be left over.
    pub fn cast<U: Pod>(self) -> Option<Buffer<U>> {
        let bytes = self.len * size_of::<T>();
        bytes
            .is_multiple_of(size_of::<U>())
            .then(|| Buffer::over(self.memory, bytes / size_of::<U>()))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its address on the device, for other libraries that work there.
    pub fn address(&self) -> usize {
        match &self.memory {
            Memory::Gpu(memory) => memory.address(),
            Memory::Emulator(memory) => memory.address(),
        }
    }

    /// Copies `values`, which must be as long as the buffer, from the host.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        self.check_len(values.len() as u128)?;
        let bytes = bytemuck::cast_slice(values);
        match &mut self.memory {
            Memory::Gpu(memory) => return memory.write(bytes),
            Memory::Emulator(memory) => memory.overwrite(|to| to.copy_from_slice(bytes)),
        }
        Ok(())
    }

    /// Queues setting every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.fill_as(value)
    }

    /// Like [`fill`](Self::fill), with the bytes taken as elements of another type.
    pub fn fill_as<U: Pod>(&mut self, value: U) -> Result<()> {
        let bytes = self.len * size_of::<T>();
        self.check_len(((bytes - bytes % size_of::<U>().max(1)) / size_of::<T>().max(1)) as u128)?;
        match &mut self.memory {
            Memory::Gpu(memory) => return memory.fill(bytemuck::bytes_of(&value)),
            Memory::Emulator(memory) => {
                memory.overwrite(|to| bytemuck::cast_slice_mut(to).fill(value))
            }
        }
        Ok(())
    }

    /// Declares its elements leftovers, as after `alloc`, so that the emulator's checks report a read
    /// that comes before the next write. On a GPU it does nothing.
    pub fn discard(&mut self) -> Result<()> {
        if let Memory::Emulator(memory) = &mut self.memory {
            memory.discard();
        }
        Ok(())
    }

    /// Queues a copy of `other`, which must be as long. Between two devices it passes through the
    /// host, and waits.
    pub fn copy_from(&mut self, other: &Self) -> Result<()> {
        self.check_len(other.len as u128)?;
        match (&mut self.memory, &other.memory) {
            (Memory::Gpu(to), Memory::Gpu(from)) if to.is_beside(from) => to.copy_from(from),
            _ => self.write(&other.to_vec()?),
        }
    }

    /// Waits for the work queued so far, and copies the buffer into `values`, which must be as
    /// long.
    pub fn read(&self, values: &mut [T]) -> Result<()> {
        self.check_len(values.len() as u128)?;
        self.read_start(values)
    }

    /// Like [`read`](Self::read), for as many of the first elements as `values` has room for.
    pub fn read_start(&self, values: &mut [T]) -> Result<()> {
        self.check_len(values.len().max(self.len) as u128)?;
        let bytes = bytemuck::cast_slice_mut(values);
        match &self.memory {
            // SAFETY: the bytes are inside, and the alias ends with the call.
            Memory::Gpu(memory) => return unsafe { memory.alias(0..bytes.len()) }.read(bytes),
            Memory::Emulator(memory) => memory.read(bytes),
        }
        Ok(())
    }

    /// Like [`read`](Self::read), into a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let no_room = |()| Error::HostAllocation(Bytes::of::<T>(self.len as u128));
        let mut values = bytemuck::try_zeroed_vec(self.len).map_err(no_room)?;
        self.read(&mut values)?;
        Ok(values)
    }

    /// Makes it a row-major matrix. It must have exactly `rows * cols` elements.
    pub fn into_matrix(self, rows: usize, cols: usize) -> Result<DeviceMatrix<T>> {
        self.check_len(rows as u128 * cols as u128)?;
        Ok(DeviceMatrix { buffer: self, rows, cols })
    }

    fn check_len(&self, other: u128) -> Result<()> {
        let fits = other == self.len as u128;
        if fits { Ok(()) } else { Err(Error::WrongLength { buffer: self.len, other }) }
    }
}

/// A row-major matrix in a device's global memory.
pub struct DeviceMatrix<T> {
    buffer: Buffer<T>,
    rows: usize,
    cols: usize,
}

impl<T: Pod> DeviceMatrix<T> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Its elements.
    pub fn buffer(&self) -> &Buffer<T> {
        &self.buffer
    }

    /// Like [`Buffer::write`].
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        self.buffer.write(values)
    }

    /// Like [`Buffer::to_vec`], row by row.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.buffer.to_vec()
    }

    /// Like [`Buffer::fill`].
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.buffer.fill(value)
    }
}
