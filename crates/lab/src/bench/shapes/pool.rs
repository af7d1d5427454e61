//! Gaussian values that every product views in its own layout, so that none has to be generated
//! or uploaded for it.

use std::ops::Range;

use warpsmith_base::{Matrix, Progress, Size, Value};
use warpsmith_runtime::{Buffer, Bytes, Device};

use crate::error::Result;
use crate::generate::{self, Distribution};
use crate::memory;

/// The same values on both sides. Those of a short pool are the first of a longer one's.
pub struct Pool<T> {
    on_host: Matrix<T>,
    pub on_device: Buffer<u8>,
}

impl<T: Value> Pool<T> {
    /// At least `len` values. It takes more, so that rising demands need few pools.
    pub fn new(device: &Device, len: usize) -> Result<Self> {
        let size = Size::new(1, len.next_power_of_two());
        let bytes = Bytes(T::DTYPE.bytes(size));
        memory::check_host(bytes)?;
        memory::check_device(device, bytes, bytes)?;
        let mut values = [Matrix::zeros(size)?];
        generate::fill(&mut values, Distribution::Gaussian, 0, &Progress::default())?;
        let [on_host] = values;
        Ok(Self { on_device: device.upload(bytemuck::cast_slice(on_host.values()))?, on_host })
    }

    pub fn values(&self) -> &[T] {
        self.on_host.values()
    }

    /// Queues a copy of some `elements`, which start on a multiple of 4, into all of `to`.
    pub fn copy(&self, elements: Range<usize>, to: &mut Buffer<u8>) -> Result<()> {
        let bytes = elements.start * size_of::<T>()..elements.end * size_of::<T>();
        // SAFETY: nothing writes the pool, which waits for queued work before it is freed.
        let from = unsafe { self.on_device.alias(bytes) };
        Ok(to.copy_from(&from.expect("they are aligned, and in the pool"))?)
    }
}
