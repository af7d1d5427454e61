//! Kernels that exist only to test the toolchain.
#![no_std]

pub mod broken;
pub mod cooperation;
pub mod core_operations;
pub mod floats;
pub mod instructions;
pub mod params;
pub mod probes;
pub mod recipes;
pub mod rust_cuda_style;
