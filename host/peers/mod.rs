//! Other people's matrix products, to measure ours against. No result of ours comes from them.
//!
//! Their libraries are loaded at run time, and a peer that is not installed is simply left out.

mod cublas;
mod cuda_c;

use std::env;
use std::path::PathBuf;

use libloading::Library;
use warpsmith_device::Launch;
use warpsmith_runtime::Device;

use crate::Result;
use crate::catalog::{self, Kernel};
use crate::job::Operands;
use crate::problem::Task;

/// A product that works on our buffers, in our queue.
pub(crate) trait Peer: Send {
    fn name(&self) -> &'static str;

    /// Queues C = A * B. `launch` is that of our own kernel.
    fn queue(&self, operands: &mut Operands, launch: Launch) -> Result<()>;
}

/// The installed peers of `kernel`.
pub(crate) fn load(device: &Device, kernel: &Kernel, task: Task) -> Vec<Box<dyn Peer>> {
    let mut peers: Vec<Box<dyn Peer>> = Vec::new();
    let Task::Matmul(shape) = task else { return peers };
    // cuBLAS counts in `int`.
    let is_fit =
        [shape.m, shape.n, shape.k].iter().all(|side| (1..=i32::MAX as usize).contains(side));
    if is_fit && device.gpu_info().is_some() {
        peers.extend(cublas::Cublas::open(device).map(|peer| Box::new(peer) as _));
        // naive.cu even indexes its inputs in `int`.
        let is_small = task.inputs().iter().all(|size| size.cells() <= i32::MAX as u128);
        if *kernel == catalog::NAIVE && is_small {
            peers.extend(cuda_c::NaiveInC::compile(device).map(|peer| Box::new(peer) as _));
        }
    }
    peers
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
