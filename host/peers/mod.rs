//! What our kernels are measured against. No result of ours comes from these.
//!
//! Their libraries are loaded at run time, and a peer that is not installed is simply left out.

mod copy;
mod cublas;
mod cuda_c;

use std::env;
use std::path::PathBuf;

pub(crate) use copy::DeviceCopy;
use libloading::Library;
use warpsmith_device::Launch;
use warpsmith_runtime::Device;

use crate::catalog::Kernel;
use crate::dtype::Dtype;
use crate::error::Result;
use crate::operands::AnyOperands;
use crate::problem::{Op, Shape, Task};

/// Work in our queue. That of a product is on our buffers.
pub(crate) trait Peer: Send {
    fn name(&self) -> &'static str;

    /// Queues one call. `launch` is that of our own kernel.
    fn queue(&mut self, operands: &mut AnyOperands, launch: Launch) -> Result<()>;
}

/// The names of the peers that `kernel` has where all are installed, the main one first.
pub fn names(kernel: &Kernel) -> Vec<&'static str> {
    match kernel.op {
        Op::Matmul if has_twin_in_c(kernel) => vec![cublas::name(kernel.dtype), cuda_c::NAME],
        Op::Matmul => vec![cublas::name(kernel.dtype)],
        _ => vec![copy::NAME],
    }
}

/// The installed peers of `kernel` that compute the same product.
pub(crate) fn load(device: &Device, kernel: &Kernel, task: Task) -> Vec<Box<dyn Peer>> {
    let mut peers: Vec<Box<dyn Peer>> = Vec::new();
    let Task::Matmul(shape, dtype) = task else { return peers };
    // cuBLAS counts in `int`.
    let is_fit = task.sides().iter().all(|side| (1..=i32::MAX as usize).contains(side));
    if is_fit && device.gpu_info().is_some() {
        peers.extend(cublas::Cublas::open(device, shape, dtype).map(|peer| Box::new(peer) as _));
        // naive.cu even indexes its inputs in `int`.
        let is_small = task.inputs().iter().all(|size| size.cells() <= i32::MAX as u128);
        if has_twin_in_c(kernel) && is_small {
            peers.extend(cuda_c::NaiveInC::compile(device).map(|peer| Box::new(peer) as _));
        }
    }
    peers
}

/// The names of the peers of the library on real values.
pub const SGEMM_AND_TF32: [&str; 2] = [cublas::SGEMM, cublas::TF32];

/// Those peers, if cuBLAS is installed. The sides must fit an `int`.
pub(crate) fn sgemm_and_tf32(device: &Device, shape: Shape) -> impl Iterator<Item = Box<dyn Peer>> {
    let open = || cublas::Cublas::open(device, shape, Dtype::F32);
    open().into_iter().chain(open().map(cublas::Cublas::in_tf32)).map(|peer| Box::new(peer) as _)
}

fn has_twin_in_c(kernel: &Kernel) -> bool {
    kernel.name == "naive"
}

/// Whether cuBLAS is installed where it would be found.
pub fn has_cublas() -> bool {
    cublas::library().is_some()
}

/// The first of `names` that is on the loader's path or in a CUDA toolkit.
///
/// It stays loaded until the process ends: these libraries register handlers for that moment.
fn open_library(names: &[&str]) -> Option<&'static Library> {
    let toolkits =
        ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let toolkits = toolkits.chain(["/usr/local/cuda".into()]);
    let folders = toolkits.map(|toolkit| toolkit.join(if cfg!(windows) { "bin" } else { "lib64" }));
    let mut paths = [PathBuf::new()]
        .into_iter()
        .chain(folders)
        .flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    // SAFETY: NVIDIA's libraries are fit to be loaded at any time.
    let library = paths.find_map(|path| unsafe { Library::new(path) }.ok())?;
    Some(Box::leak(Box::new(library)))
}
