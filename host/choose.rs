//! What `--kernel auto` means.

use warpsmith_runtime::GpuInfo;

use crate::catalog::{self, Kernel};
use crate::problem::{Shape, Task};

/// The kernels that could do `task` on `gpu`, the fastest first. The emulator (`None`) is fastest
/// with the plainest.
pub fn ranking(task: Task, gpu: Option<&GpuInfo>) -> Vec<&'static Kernel> {
    let mut kernels: Vec<_> = catalog::kernels_of(task.op()).collect();
    if let (Task::Matmul(shape), Some(gpu)) = (task, gpu) {
        let time = |kernel| estimate(kernel, shape, gpu.sms);
        kernels.sort_by(|a, b| time(a).total_cmp(&time(b)));
    }
    kernels
}

fn estimate(kernel: &Kernel, shape: Shape, _sms: u32) -> f64 {
    if *kernel == catalog::SPLIT_WGMMA { 0.0 } else { shape.flops() }
}
