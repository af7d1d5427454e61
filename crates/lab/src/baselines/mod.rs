//! What our kernels are measured against. No result of ours comes from these.
//!
//! Their libraries are loaded at run time, and a baseline that is not installed is simply left out.

mod baseline;
mod copy;
mod cublas;
mod cuda_c;
mod libraries;

use warpsmith_base::Dtype;
use warpsmith_device::Dim3;
use warpsmith_ops::catalog::Kernel;
use warpsmith_ops::{Op, Shape, Task};
use warpsmith_runtime::Device;

pub(crate) use baseline::Baseline;
pub(crate) use copy::DeviceCopy;

/// The names of the baselines that `kernel` has where all are installed, the main one first.
pub fn names(kernel: &Kernel) -> Vec<&'static str> {
    match kernel.op {
        Op::Matmul if has_twin_in_c(kernel) => vec![cublas::name(kernel.dtype), cuda_c::NAME],
        Op::Matmul => vec![cublas::name(kernel.dtype)],
        _ => vec![copy::NAME],
    }
}

/// The installed baselines of `kernel` that compute the same product.
pub(crate) fn load(
    device: &Device,
    kernel: &Kernel,
    block: Option<Dim3>,
    task: Task,
) -> Vec<Box<dyn Baseline>> {
    let mut baselines: Vec<Box<dyn Baseline>> = Vec::new();
    let Task::Matmul(shape, dtype) = task else { return baselines };
    // cuBLAS counts in `int`.
    let is_fit = task.sides().iter().all(|side| (1..=i32::MAX as usize).contains(side));
    if is_fit && device.gpu_info().is_some() {
        baselines.extend(
            cublas::Cublas::open(device, shape, dtype).map(|baseline| Box::new(baseline) as _),
        );
        // naive.cu even indexes its inputs in `int`.
        let is_small = task.inputs().iter().all(|size| size.cells() <= i32::MAX as u128);
        if has_twin_in_c(kernel) && is_small {
            baselines.extend(
                cuda_c::NaiveInC::compile(device, block, task)
                    .map(|baseline| Box::new(baseline) as _),
            );
        }
    }
    baselines
}

/// The names of the baselines of the library on real values.
pub const SGEMM_AND_TF32: [&str; 2] = [cublas::SGEMM, cublas::TF32];

/// Those baselines, if cuBLAS is installed. The sides must fit an `int`.
pub(crate) fn sgemm_and_tf32(
    device: &Device,
    shape: Shape,
) -> impl Iterator<Item = Box<dyn Baseline>> {
    let open = || cublas::Cublas::open(device, shape, Dtype::F32);
    open()
        .into_iter()
        .chain(open().map(cublas::Cublas::in_tf32))
        .map(|baseline| Box::new(baseline) as _)
}

fn has_twin_in_c(kernel: &Kernel) -> bool {
    kernel.name == "naive"
}

/// Whether cuBLAS is installed where it would be found.
pub fn has_cublas() -> bool {
    cublas::library().is_some()
}
