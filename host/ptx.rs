//! The kernels' GPU code.

/// The kernels of `warpsmith-kernels` as PTX, for those who launch them through
/// `warpsmith-runtime`.
pub const PTX: warpsmith_runtime::Ptx = warpsmith_runtime::include_ptx!();
