//! How fast the bus between the host and the GPU is, for each kind of host memory.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cust::memory::{AsyncCopyDestination, LockedBuffer};

use super::{Gpu, GpuMemory};
use crate::{Bytes, Error, Result};

/// The times of one copy each way, by the host's clock: the medians of a few.
#[derive(Clone, Copy, Debug)]
pub struct CopyTimes {
    /// To the GPU.
    pub upload: Duration,
    /// From it.
    pub download: Duration,
}

/// [`CopyTimes`] for each way of copying.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BusTimes {
    /// Ordinary memory, left to the driver.
    pub pageable: CopyTimes,
    /// Memory that is pinned in place, so that the GPU can read it by itself.
    pub pinned: CopyTimes,
    /// Ordinary memory, passed through pinned buffers as [`Buffer`](crate::Buffer) does it.
    pub staged: CopyTimes,
}

impl BusTimes {
    pub(crate) fn measure(gpu: &Arc<Gpu>, bytes: usize) -> Result<Self> {
        let (_entered, size) = (gpu.enter()?, Bytes(bytes as u128));
        let mut memory = GpuMemory::new(gpu, size)?;
        let mut pageable: Vec<u8> =
            bytemuck::try_zeroed_vec(bytes).map_err(|()| Error::HostAllocation(size))?;
        // Untouched, all its pages would be the same one.
        pageable.fill(1);
        let mut pinned = gpu.call("pin memory", || LockedBuffer::new(&1u8, bytes))?;
        let staged = CopyTimes {
            upload: median(|| memory.write(&pageable))?,
            download: median(|| memory.read(&mut pageable))?,
        };
        let mut direct = |host: &mut [u8]| {
            let (buffer, stream) = (&mut memory.buffer, &gpu.stream);
            let upload = median(|| {
                gpu.call("copy to the GPU", || {
                    // SAFETY: the copy ends before `host` is given back.
                    unsafe { buffer.async_copy_from(host, stream) }?;
                    stream.synchronize()
                })
            })?;
            let download = median(|| {
                gpu.call("copy from the GPU", || {
                    // SAFETY: likewise.
                    unsafe { buffer.async_copy_to(host, stream) }?;
                    stream.synchronize()
                })
            })?;
            Ok::<_, Error>(CopyTimes { upload, download })
        };
        Ok(Self { pageable: direct(&mut pageable)?, pinned: direct(&mut pinned)?, staged })
    }
}

fn median(mut copy: impl FnMut() -> Result<()>) -> Result<Duration> {
    let mut times = [Duration::ZERO; 5];
    for time in &mut times {
        let start = Instant::now();
        copy()?;
        *time = start.elapsed();
    }
    times.sort();
    Ok(times[times.len() / 2])
}
