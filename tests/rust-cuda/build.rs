//! Compiles the kernels as a build script for Rust-CUDA does.

use std::env;
use std::path::Path;

use cuda_builder::{CudaBuilder, NvvmArch};

fn main() {
    let ptx = Path::new(&env::var("OUT_DIR").unwrap()).join("kernels.ptx");
    CudaBuilder::new("kernels").arch(NvvmArch::Compute70).copy_to(ptx).build().unwrap();
}
