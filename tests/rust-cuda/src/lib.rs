//! The kernels for `cuda_std`, and their PTX.

pub use kernels;

/// What `cuda_builder` made of them.
pub static PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));
