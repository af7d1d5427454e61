//! The emulator as a device.

use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{alloc, slice};

use warpsmith_device::Launch;
use warpsmith_device::kernel::Kernel;
use warpsmith_emulator::Grid;

use crate::{Bytes, Error, Result};

/// As much as an H100 allows.
pub const MAX_SHARED_BYTES: u32 = 232_448;

/// How [`Device::emulator_with`](crate::Device::emulator_with) runs kernels.
#[derive(Clone, Default)]
pub struct EmulatorOptions {
    only: Option<Arc<[u64]>>,
    progress: Option<Arc<dyn Fn(u64, u64) + Send + Sync>>,
}

impl EmulatorOptions {
    /// Runs only these blocks of each launch (clusters, if the kernel has them), numbered with x
    /// changing fastest. What the others would write stays unwritten.
    pub fn only_blocks(self, blocks: &[u64]) -> Self {
        Self { only: Some(blocks.into()), ..self }
    }

    /// Calls `progress` with the blocks done and the blocks in all, as each one ends.
    pub fn on_progress(self, progress: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(progress)), ..self }
    }

    /// # Safety
    /// As for [`Kernel::run_thread`].
    pub(crate) unsafe fn launch<K: Kernel>(&self, launch: Launch, raw: K::Raw) -> Result<()> {
        let grid = Grid {
            blocks: launch.grid.into(),
            threads: launch.block.into(),
            cluster: K::INFO.cluster,
            shared_bytes: K::INFO.shared_bytes(),
        };
        let in_grid =
            |only: &[u64]| only.iter().copied().filter(|&n| n < grid.clusters()).collect();
        let only: Option<Vec<u64>> = self.only.as_deref().map(in_grid);
        let count = only.as_ref().map_or(grid.clusters(), |only| only.len() as u64);
        let choose = |nth| only.as_ref().map_or(nth, |only| only[nth as usize]);
        let done = AtomicU64::new(0);
        let on_cluster = || {
            if let Some(progress) = &self.progress {
                progress(done.fetch_add(1, Relaxed) + 1, count);
            }
        };
        self.progress.iter().for_each(|progress| progress(0, count));
        let raw = &raw;
        // SAFETY: the caller's promise, and the grid has the shared memory that the kernel names.
        let thread = || unsafe { K::run_thread(*raw) };
        Ok(warpsmith_emulator::run(&grid, (count, &choose), &thread, &on_cluster)
            .map_err(Box::new)?)
    }
}

/// The emulator's global memory. It is held by a raw pointer, as kernels reach it by its address.
pub struct HostMemory {
    start: NonNull<u8>,
    len: usize,
    layout: alloc::Layout,
}

// SAFETY: it owns its bytes, as a `Box` would.
unsafe impl Send for HostMemory {}
// SAFETY: writing takes `&mut`, in a launch too.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    /// What the driver gives.
    const ALIGNMENT: usize = 256;

    /// Every byte starts as 0xff, so an f32 that nothing wrote reads as NaN.
    pub fn new(bytes: Bytes) -> Result<Self> {
        let allocate = || {
            let len = usize::try_from(bytes.0).ok()?;
            let layout = alloc::Layout::from_size_align(len.max(1), Self::ALIGNMENT).ok()?;
            // SAFETY: the layout's size is not zero.
            let start = NonNull::new(unsafe { alloc::alloc(layout) })?;
            // SAFETY: that many bytes were just allocated.
            unsafe { start.write_bytes(0xff, len) };
            Some(Self { start, len, layout })
        };
        allocate().ok_or(Error::HostAllocation(bytes))
    }

    pub fn address(&self) -> usize {
        self.start.as_ptr().expose_provenance()
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the bytes are owned and initialised, and a launch ends before it returns.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: allocated in `new`, with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}
