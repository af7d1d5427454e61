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
