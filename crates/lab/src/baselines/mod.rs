//! What our kernels are measured against. No result of ours comes from these.
//!
//! Their libraries are loaded at run time, and a baseline that is not installed is simply left out.

mod baseline;
mod copy;
mod cublas;
mod cuda_c;
mod libraries;

use std::path::PathBuf;

use warpsmith_base::Dtype;
use warpsmith_device::Dim3;
use warpsmith_ops::catalog::Kernel;
use warpsmith_ops::{Op, Task};
use warpsmith_runtime::Device;

use crate::problem;

pub(crate) use baseline::Baseline;
pub(crate) use copy::DeviceCopy;
pub(crate) use cublas::{Call, Cublas, name as cublas_name};

/// The names of the baselines that `kernel` has for a `dtype` where all are installed, the main one first.
pub fn names(kernel: &Kernel, dtype: Dtype) -> Vec<&'static str> {
    match kernel.op {
        Op::Matmul if has_twin_in_c(kernel) => vec![cublas::name(dtype), cuda_c::NAME],
        Op::Matmul => vec![cublas::name(dtype)],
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
    let Some(call) = dense_call(task).filter(|_| device.gpu_info().is_some()) else {
        return baselines;
    };
    baselines.extend(with_cublas(device, call));
    // naive.cu indexes its inputs in `int`, and knows no batch.
    let is_small = task.inputs().iter().all(|size| size.cells() <= i32::MAX as u128);
    if has_twin_in_c(kernel) && is_small && task == task.single() {
        let twin = cuda_c::NaiveInC::compile(device, block, task);
        baselines.extend(twin.map(|baseline| Box::new(baseline) as _));
    }
    baselines
}

/// The names of the baselines of the library on real values.
pub const SGEMM_AND_TF32: [&str; 2] = [cublas::SGEMM, cublas::TF32];

/// Those baselines, if cuBLAS is installed.
pub(crate) fn sgemm_and_tf32(device: &Device, task: Task) -> Vec<Box<dyn Baseline>> {
    let calls = dense_call(task).into_iter().flat_map(|call| [call, call.in_tf32()]);
    calls.filter_map(|call| with_cublas(device, call)).collect()
}

fn dense_call(task: Task) -> Option<Call> {
    Call::new(problem::of(task).ok()?.layouts(), 0.0).filter(|_| task.op() == Op::Matmul)
}

fn with_cublas(device: &Device, call: Call) -> Option<Box<dyn Baseline>> {
    Some(Box::new((Cublas::open(device)?, call)))
}

fn has_twin_in_c(kernel: &Kernel) -> bool {
    kernel.name == "naive"
}

/// Whether cuBLAS is installed where it would be found.
pub fn has_cublas() -> bool {
    find_cublas().is_some()
}

/// The first cuBLAS that loads: its path, or its bare name if it is on the loader's path.
pub fn find_cublas() -> Option<PathBuf> {
    cublas::installed().next().map(|found| found.path)
}
