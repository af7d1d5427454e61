//! Hands a problem and its views to `warpsmith-ops`, on a device or on the CPU.

use warpsmith_base::{Dtype, Progress, Size, zeroed};
use warpsmith_ops::{self as ops, Args, Breakdown, Executor, Options, Problem, Queued, cpu};
use warpsmith_runtime::{self as runtime, Buffer};

use crate::matrix::Storage;
use crate::view::{Foreign, Source, Target};

#[derive(Clone)]
pub enum Backend {
    /// A GPU or the emulator.
    Device(Executor),
    Cpu,
}

/// What is known of a call when it returns.
#[expect(clippy::large_enum_variant, reason = "a box would cost each call an allocation")]
pub enum Outcome {
    Queued(Queued),
    Done(Breakdown),
}

impl Outcome {
    pub fn breakdown(self) -> ops::Result<Breakdown> {
        match self {
            Self::Queued(queued) => queued.breakdown(),
            Self::Done(breakdown) => Ok(breakdown),
        }
    }
}

impl Backend {
    pub fn executor(&self) -> Option<&Executor> {
        if let Self::Device(executor) = self { Some(executor) } else { None }
    }

    pub fn zeros(&self, size: Size, dtype: Dtype) -> ops::Result<Storage> {
        let Self::Device(executor) = self else { return Ok(Storage::Host(zeroed(size.cells())?)) };
        let mut bytes = executor.alloc(dtype.bytes(size))?;
        bytes.fill(0)?;
        Ok(Storage::Device(bytes))
    }

    pub fn run(
        &self,
        problem: &Problem,
        options: Options,
        [a, b]: [Source; 2],
        c: Target,
    ) -> ops::Result<Outcome> {
        let Self::Device(executor) = self else {
            let (Source::Host(a), Source::Host(b), Target::Host(c)) = (a, b, c) else {
                return Err(runtime::Error::ForeignMemory.into());
            };
            return cpu::run(problem, ([a, b], [&[]; 2]), c, &Progress::default())
                .map(Outcome::Done);
        };
        let (device, sources) = (executor.device(), [a, b, c.as_source()]);
        let wait = sources.iter().any(Source::needs_wait).then(|| WaitOnDrop(device));
        // SAFETY: the views keep their memory until this returns. By then the device has been
        // waited for, or their maker has promised to. The output overlaps no input.
        let [a, b, c] = sources.map(|source| unsafe { buffer_of(source, device) });
        let queued = executor.run(problem, options, Args::new([&a?, &b?], &mut c?))?;
        wait.map_or(Ok(()), |wait| wait.0.synchronize())?;
        Ok(Outcome::Queued(queued))
    }

    pub fn sum(&self, problem: &Problem, x: Source) -> ops::Result<f32> {
        let (mut total, options) = ([0.0], Options::default());
        let Self::Device(executor) = self else {
            self.run(problem, options, [x, x], Target::Host(&mut total))?;
            return Ok(total[0]);
        };
        let mut bytes = executor.alloc_scratch(size_of_val(&total))?;
        self.run(problem, options, [x, x], Target::Device(&mut bytes))?;
        bytes.read(bytemuck::cast_slice_mut(&mut total))?;
        Ok(total[0])
    }
}

/// Keeps a borrow from ending before the work on its memory, even after an error or a panic.
struct WaitOnDrop<'a>(&'a runtime::Device);

impl Drop for WaitOnDrop<'_> {
    fn drop(&mut self) {
        // If the wait fails, the device has stopped, and the next call reports why.
        let _ = self.0.synchronize();
    }
}

/// # Safety
/// As for [`Buffer::alias`] and [`runtime::Device::borrow`].
unsafe fn buffer_of(source: Source, device: &runtime::Device) -> runtime::Result<Buffer<u8>> {
    // SAFETY: the caller's promise.
    unsafe {
        match source {
            Source::Device(bytes) => {
                bytes.alias(0..bytes.len()).ok_or(runtime::Error::ForeignMemory)
            }
            Source::Foreign(Foreign { address, bytes, .. }) => device.borrow(address, bytes),
            Source::Host(_) => Err(runtime::Error::ForeignMemory),
        }
    }
}
