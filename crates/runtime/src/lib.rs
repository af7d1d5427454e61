//! Buffers and kernel launches, on an NVIDIA GPU or in the emulator.
//!
//! ```
//! use warpsmith_device::prelude::*;
//! use warpsmith_runtime::Device;
//!
//! #[kernel]
//! fn double(x: VectorMut<f32>) {
//!     for i in grid::stride(x.len()) {
//!         x.set(i, 2.0 * x.get(i));
//!     }
//! }
//!
//! let device = Device::emulator();
//! let mut x = device.upload(&[1.0, 2.0, 3.0])?;
//! device.launch::<double>(Launch::per_element(3, Dim3::x(32)), (&mut x,))?;
//! assert_eq!(x.to_vec()?, [2.0, 4.0, 6.0]);
//! # Ok::<(), warpsmith_runtime::Error>(())
//! ```
//!
//! Arguments are checked against the kernel's signature, so an output cannot be borrowed shared:
//!
//! ```compile_fail,E0277
//! # use warpsmith_device::prelude::*;
//! # #[kernel]
//! # fn double(x: VectorMut<f32>) {}
//! # let device = warpsmith_runtime::Device::emulator();
//! let x = device.upload(&[1.0_f32]).unwrap();
//! device.launch::<double>(Launch::per_element(1, Dim3::x(32)), (&x,));
//! ```
//!
//! And a kernel that is an `unsafe fn` has no safe launch:
//!
//! ```compile_fail,E0277
//! # use warpsmith_device::prelude::*;
//! #[kernel]
//! unsafe fn clear(x: *mut f32) {}
//! # let device = warpsmith_runtime::Device::emulator();
//! # let mut x = device.upload(&[1.0_f32]).unwrap();
//! device.launch::<clear>(Launch::per_element(1, Dim3::x(32)), (&mut x,));
//! ```

mod args;
mod buffer;
pub mod by_name;
mod bytes;
mod card;
mod device;
mod emulator;
mod error;
mod event;
mod gpu;
mod gpu_info;
mod inspector;
mod limits;
mod memory;
mod pinned;
mod pool;
mod ptx;
#[cfg(doctest)]
mod refusals;
mod stopwatch;
mod strided;
mod tensor_map;
mod version;

pub use args::{Arg, Args};
pub use buffer::{Buffer, DeviceMatrix};
pub use bytes::Bytes;
pub use card::Card;
pub use cust;
pub use device::Device;
pub use emulator::{EmulatorOptions, Unseen};
pub use error::{Error, NoGpu, Result};
pub use event::{Event, Timing};
pub use gpu::{BusTimes, CopyTimes, Occupancy, list_gpus, with_waits};
pub use gpu_info::GpuInfo;
pub use inspector::Inspector;
pub use limits::check_block;
pub use pinned::Pinned;
pub use ptx::Ptx;
pub use stopwatch::{Lap, Stopwatch};
pub use strided::{Batched, Layout, Strided};
pub use tensor_map::DeviceTensorMap;
pub use version::Version;
pub use warpsmith_emulator::{
    Cause, Element, Finding, SourceLine, Space, Variable, Witness, profile,
};
