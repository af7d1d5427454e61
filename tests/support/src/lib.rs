//! A package of its own, so that only tests pay for building what is in it.

/// The kernels of tests/kernels.
pub const PTX: warpsmith_runtime::Ptx = warpsmith_runtime::include_ptx!();

/// The shared library of tests/fake-driver.
#[cfg(target_os = "linux")]
pub const FAKE_DRIVER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libcuda.so"));
