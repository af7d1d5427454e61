#![doc = include_str!("../docs/library.md")]

mod breakdown;
mod library;

pub use breakdown::Breakdown;
pub use half::{bf16, f16};
pub use library::{
    Arithmetic, Cause, Device, Element, Error, Matrix, MatrixMut, MatrixRef, Result,
};
pub use warpsmith_runtime::cust;

// The rest serves the `warpsmith` command and the tests. It is no public API, and may change in any
// release. A run goes: `problem` (what to compute), `run::Plan` (where, and with which of the
// `catalog`'s kernels), `job` (the launches), `verify`, `run::Report`.
#[doc(hidden)]
pub mod bench;
#[doc(hidden)]
pub mod catalog;
mod choose;
#[doc(hidden)]
pub mod costs;
#[doc(hidden)]
pub mod cpu;
#[doc(hidden)]
pub mod dtype;
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod generate;
#[doc(hidden)]
pub mod inspect;
#[doc(hidden)]
pub mod job;
#[doc(hidden)]
pub mod languages;
#[doc(hidden)]
pub mod matrix;
#[doc(hidden)]
pub mod measure;
mod memory;
mod methods;
mod operands;
#[doc(hidden)]
pub mod peers;
#[doc(hidden)]
pub mod problem;
mod progress;
#[doc(hidden)]
pub mod roofline;
#[doc(hidden)]
pub mod run;
mod timing;
#[doc(hidden)]
pub mod verify;

#[doc(hidden)]
pub use progress::Progress;

/// The kernels, as `build.rs` compiled them.
#[doc(hidden)]
pub const PTX: warpsmith_runtime::Ptx = warpsmith_runtime::include_ptx!();
