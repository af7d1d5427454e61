//! The host's part in each kind of kernel: its scratch memory, and its launches in order.

mod layers;
mod single;
mod sliced;
mod split;
mod sum;
mod wgmma;

pub use single::{PerElement, PerTile};
pub use sliced::Sliced;
pub use split::Split;
pub use sum::{AtomicSum, ShuffleSum};
use warpsmith_device::kernel::KernelInfo;
use warpsmith_device::{Dim3, Launch};
use warpsmith_kernels::Tiling;
use warpsmith_runtime::{Bytes, Device, Result};
pub use wgmma::Wgmma;

use crate::breakdown::Breakdown;
use crate::operands::AnyOperands;
use crate::problem::{Shape, Task};

/// Few enough that in the emulator, too, a block takes several tiles of a modest matrix.
const EMULATED_SMS: u32 = 4;

/// How a kernel is called. Every `task` is one of its operation and type, every `block` is the
/// user's choice, and `sms` is the size of the card.
pub trait Method: Sync {
    /// The GPU function that does the main work.
    fn info(&self) -> KernelInfo;

    /// The other functions that a call may launch.
    fn helpers(&self) -> &[KernelInfo] {
        &[]
    }

    /// The main function and the others.
    fn functions(&self) -> Vec<KernelInfo> {
        [&[self.info()], self.helpers()].concat()
    }

    /// The tile of the output that each block computes, if a call is one launch of such blocks.
    fn tiling(&self, _block: Option<Dim3>) -> Option<Tiling> {
        None
    }

    /// The launch of the main function.
    fn launch(&self, task: Task, sms: u32, block: Option<Dim3>) -> Launch;

    /// What [`prepare`](Self::prepare) allocates.
    fn scratch_bytes(&self, _task: Task, _sms: u32) -> Bytes {
        Bytes(0)
    }

    fn prepare(&self, device: &Device, task: Task) -> Result<Box<dyn Call>>;
}

/// A kernel with its scratch memory for one task.
pub trait Call {
    /// Queues one call. Nothing here waits for the device, or depends on the data.
    fn queue(&mut self, device: &Device, launch: Launch, operands: &mut AnyOperands) -> Result<()>;

    /// Waits for the last call, and reads what the device decided, if it decides anything.
    fn breakdown(&self) -> Result<Option<Breakdown>> {
        Ok(None)
    }
}

/// A [`Call`] whose scratch memory is what the closure holds.
fn call(
    queue: impl FnMut(&Device, Launch, &mut AnyOperands) -> Result<()> + 'static,
) -> Box<dyn Call> {
    struct Closure<F>(F);
    impl<F: FnMut(&Device, Launch, &mut AnyOperands) -> Result<()>> Call for Closure<F> {
        fn queue(
            &mut self,
            device: &Device,
            launch: Launch,
            operands: &mut AnyOperands,
        ) -> Result<()> {
            self.0(device, launch, operands)
        }
    }
    Box::new(Closure(queue))
}

pub fn sms(device: &Device) -> u32 {
    device.gpu_info().map_or(EMULATED_SMS, |gpu| gpu.sms)
}

/// The shape of a product. An empty result takes no work, however long its other sides are.
fn shape_of(task: Task) -> Shape {
    match task {
        Task::Matmul(shape, _) if task.output().cells() > 0 => shape,
        _ => Shape { m: 0, n: 0, k: 0 },
    }
}
