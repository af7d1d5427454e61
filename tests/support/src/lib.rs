//! A package of its own, so that only tests pay for building what is in it.

use warpsmith_kernels::matmul::Tiling;

/// The kernels of tests/kernels.
pub const PTX: warpsmith_runtime::Ptx = warpsmith_runtime::include_ptx!();

/// The shared library of tests/fake-driver.
#[cfg(target_os = "linux")]
pub const FAKE_DRIVER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libcuda.so"));

/// `tiled`, less the barrier after it fills its tiles.
pub mod tiled_without_first_barrier {
    include!(concat!(env!("OUT_DIR"), "/tiled_0.rs"));
}

/// `tiled`, less the barrier before it refills them.
pub mod tiled_without_second_barrier {
    include!(concat!(env!("OUT_DIR"), "/tiled_1.rs"));
}
