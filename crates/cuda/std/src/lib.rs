//! Rust-CUDA's `cuda_std`, on warpsmith's device crate. Its kernels compile to PTX with a stable rustc,
//! and also run in the emulator.
//!
//! ```
//! use cuda_std::prelude::*;
//!
//! #[kernel]
//! pub unsafe fn negate(x: &[f32], out: *mut f32) {
//!     if let Some(value) = x.get(thread::index_1d() as usize) {
//!         unsafe { *out.add(thread::index_1d() as usize) = -value };
//!     }
//! }
//! ```
#![no_std]

#[cfg(not(target_arch = "nvptx64"))]
extern crate std;

pub mod atomic;
pub mod thread;
pub mod warp;

pub use core::{assert_eq, assert_ne};

pub use half::{bf16, f16};
#[cfg(target_arch = "nvptx64")]
#[doc(hidden)]
pub use warpsmith_device::report_panic;
pub use warpsmith_device::{GpuFloat, print, println};
pub use warpsmith_macros::{
    cuda_std_address_space as address_space, cuda_std_gpu_only as gpu_only,
    cuda_std_kernel as kernel,
};
pub use {glam, half, warpsmith_device};

/// The methods of floats that `core` lacks.
pub mod float {
    pub use warpsmith_device::GpuFloat;
}

/// Shared memory. For some of a fixed size, mark a static with [`address_space`].
pub mod shared {
    pub use warpsmith_device::raw::dynamic_shared as dynamic_shared_mem;
}

/// What most kernels import.
pub mod prelude {
    pub use crate::{f16, kernel, thread};
    #[cfg(target_arch = "nvptx64")]
    pub use crate::{print, println};
    // In a crate that has `std`, any others of these names would be ambiguous.
    #[cfg(not(target_arch = "nvptx64"))]
    pub use std::{print, println};
}
