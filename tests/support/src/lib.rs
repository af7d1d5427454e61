//! A package of its own, so that only tests pay for compiling the test kernels.

/// The kernels of tests/kernels.
pub const PTX: warpsmith_runtime::Ptx = warpsmith_runtime::include_ptx!();
