//! C (m x n) = A (m x k) * B (k x n), row-major f32, any shape.
//!
//! Each rung of the ladder adds one idea to the one before: [`naive`], [`tiled`],
//! [`register_tiled`], [`split`]. The first three add each sum's terms in the same order, so they
//! give the same numbers.

pub mod naive;
pub mod register_tiled;
pub mod split;
pub mod tiled;
mod tiling;

pub use tiling::Tiling;
