#![doc = include_str!("../docs/library.md")]

#[cfg(feature = "ndarray")]
mod arrays;
mod backend;
mod device;
mod element;
mod error;
mod matrix;
mod ptx;
mod view;

pub use device::Device;
pub use element::Element;
pub use error::{Cause, Error, Result};
pub use half::{bf16, f16};
pub use matrix::Matrix;
pub use ptx::PTX;
pub use view::{MatrixMut, MatrixRef};
pub use warpsmith_ops::{Arithmetic, Breakdown};
pub use warpsmith_runtime::{Card, cust};
