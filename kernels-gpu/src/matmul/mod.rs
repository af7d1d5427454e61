//! C (m x n) = A (m x k) * B (k x n), row-major f32, any shape.
//!
//! Each rung of the ladder adds one idea to the one before: [`uncoalesced`], [`naive`], [`tiled`],
//! [`register_tiled`], [`vectorized`], [`pipelined`], [`split`]. All but the last add each sum's
//! terms in the same order, so they give the same numbers.

pub mod naive;
pub mod pipelined;
pub mod register_tiled;
pub mod split;
pub mod tiled;
mod tiling;
pub mod uncoalesced;
pub mod vectorized;

pub use tiling::Tiling;
