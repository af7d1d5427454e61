//! What must not compile. Only the doc tests see this module.
//!
//! A macro's own errors have no code, so here is what those cases differ from:
//!
//! ```
//! #![forbid(unsafe_code)]
//! # use warpsmith_device::prelude::*;
//! #[derive(Clone, Copy, Param)]
//! #[repr(C)]
//! struct Pair<T, const N: usize>(bool, [T; N]);
//!
//! #[kernel]
//! fn takes(pair: Pair<f32, 2>, slice: &[f32]) {}
//! ```
//!
//! A struct whose fields rustc may order as it likes:
//!
//! ```compile_fail
//! # use warpsmith_device::prelude::*;
//! #[derive(Clone, Copy, Param)]
//! struct Pair(bool, f32);
//! ```
//!
//! A field that names memory, openly or not:
//!
//! ```compile_fail
//! # use warpsmith_device::prelude::*;
//! #[derive(Clone, Copy, Param)]
//! #[repr(C)]
//! struct Pair(bool, &'static f32);
//! ```
//!
//! ```compile_fail,E0277
//! # use warpsmith_device::prelude::*;
//! #[derive(Clone, Copy, Param)]
//! #[repr(C)]
//! struct Pair(bool, [&'static f32; 2]);
//! ```
//!
//! ```compile_fail,E0277
//! # use warpsmith_device::prelude::*;
//! #[derive(Clone, Copy, Param)]
//! #[repr(C)]
//! struct Pair(bool, Vector<f32>);
//! ```
//!
//! ```compile_fail,E0277
//! # use warpsmith_device::prelude::*;
//! #[kernel]
//! fn takes(views: [Vector<f32>; 2]) {}
//! ```
//!
//! A parameter that an entry point cannot declare:
//!
//! ```compile_fail,E0080
//! # use warpsmith_device::prelude::*;
//! #[kernel]
//! fn takes(nothing: [usize; 0], out: VectorMut<f32>) {}
//! ```
//!
//! ```compile_fail,E0080
//! # use warpsmith_device::prelude::*;
//! #[derive(Clone, Copy, Param)]
//! #[repr(C, align(32))]
//! struct Wide(f32);
//!
//! #[kernel]
//! fn takes(wide: Wide) {}
//! ```
//!
//! A 33rd parameter:
//!
//! ```compile_fail
//! # use warpsmith_device::prelude::*;
//! #[kernel]
//! fn takes(
//!     _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8,
//!     _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8,
//!     _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8,
//! ) {}
//! ```
//!
//! A safe kernel that would keep a slice beyond its launch, however the type is spelled:
//!
//! ```compile_fail
//! # use warpsmith_device::prelude::*;
//! #[kernel]
//! fn keeps(x: &'static [f32]) {}
//! ```
//!
//! ```compile_fail,E0080
//! # use warpsmith_device::prelude::*;
//! type Forever = &'static [f32];
//!
//! #[kernel]
//! fn keeps(x: Forever) {}
//! ```
//!
//! ```compile_fail,E0080
//! # use warpsmith_device::prelude::*;
//! macro_rules! forever { () => { &'static [f32] } }
//!
//! #[kernel]
//! fn keeps(x: forever!()) {}
//! ```
//!
//! ```compile_fail,E0080
//! # use warpsmith_device::prelude::*;
//! #[kernel]
//! fn keeps(x: <&'static [f32] as IntoSelf>::It) {}
//!
//! trait IntoSelf { type It; }
//! impl<T> IntoSelf for T { type It = T; }
//! ```
//!
//! ```compile_fail,E0521
//! # use warpsmith_device::prelude::*;
//! #[kernel]
//! fn keeps(x: &[f32]) {
//!     std::panic::panic_any(x);
//! }
//! ```
//!
//! A handle that would leave its thread, by way of a static, a panic or another thread:
//!
//! ```compile_fail,E0277
//! # use warpsmith_device::prelude::*;
//! static KEPT: std::sync::Mutex<Option<VectorMut<f32>>> = std::sync::Mutex::new(None);
//! ```
//!
//! ```compile_fail,E0277
//! # use warpsmith_device::prelude::*;
//! #[kernel]
//! fn throws(x: StridedMatrix<f32>) {
//!     std::panic::panic_any(x);
//! }
//! ```
//!
//! ```compile_fail,E0277
//! # use warpsmith_device::prelude::*;
//! #[kernel]
//! fn spawns(x: Matrix<f32>) {
//!     std::thread::spawn(move || x.rows());
//! }
//! ```
//!
//! ```compile_fail,E0277
//! # use warpsmith_device::prelude::*;
//! #[kernel]
//! fn spawns(#[shared] x: SharedTile<f32, 1, 1>) {
//!     std::thread::spawn(move || x.get(0, 0));
//! }
//! ```
//!
//! ```compile_fail,E0277
//! # use warpsmith_device::prelude::*;
//! #[kernel]
//! fn throws(x: warpsmith_device::hopper::tensor_map::TensorMap<u16, 8, 8, 0>) {
//!     std::panic::panic_any(x);
//! }
//! ```
//!
//! A handle that is made up:
//!
//! ```compile_fail,E0133
//! # use warpsmith_device::prelude::*;
//! use warpsmith_device::kernel::{Param, RawVector};
//! let x = Vector::<f32>::from_raw(RawVector { address: 16, len: 1 });
//! ```
//!
//! ```compile_fail,E0133
//! # use warpsmith_device::prelude::*;
//! use warpsmith_device::kernel::{Kernel, RawVector};
//! #[kernel]
//! fn takes(x: &[f32]) {}
//!
//! takes::run_thread((RawVector { address: 16, len: 1 },));
//! ```
