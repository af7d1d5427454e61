//! What must not compile. Only the doc tests see this module.
//!
//! A tensor map whose matrix is freed, or written:
//!
//! ```compile_fail,E0505
//! # use warpsmith_device::prelude::*;
//! # let device = warpsmith_runtime::Device::emulator();
//! let mut matrix = device.alloc_matrix::<u16>(8, 8).unwrap();
//! let map = device.tensor_map::<u16, 8, 8, 0>(&matrix).unwrap();
//! drop(matrix);
//! drop(map);
//! ```
//!
//! ```compile_fail,E0502
//! # use warpsmith_device::prelude::*;
//! # let device = warpsmith_runtime::Device::emulator();
//! let mut matrix = device.alloc_matrix::<u16>(8, 8).unwrap();
//! let map = device.tensor_map::<u16, 8, 8, 0>(&matrix).unwrap();
//! matrix.fill(0);
//! drop(map);
//! ```
//!
//! One buffer as a strided input and a strided output:
//!
//! ```compile_fail,E0502
//! # use warpsmith_device::prelude::*;
//! # let device = warpsmith_runtime::Device::emulator();
//! let mut x = device.alloc::<f32>(4).unwrap();
//! let all = warpsmith_runtime::Layout::row_major(2, 2);
//! let args = (x.strided(all), x.strided_mut(all));
//! ```
//!
//! A slice of the host for a slice of the device:
//!
//! ```compile_fail,E0277
//! # use warpsmith_device::prelude::*;
//! # let device = warpsmith_runtime::Device::emulator();
//! #[kernel]
//! fn takes(x: &[f32]) {}
//!
//! device.launch::<takes>(Launch::per_element(1, Dim3::x(1)), (&[1.0_f32][..],));
//! ```
//!
//! Any text as PTX to launch, with no `unsafe`:
//!
//! ```compile_fail,E0133
//! # use warpsmith_device::prelude::*;
//! warpsmith_runtime::Ptx::new_unchecked(&[("sm_75", "")], &[], "", None);
//! ```
