//! Sizes that every NVIDIA GPU has.

pub const WARP_SIZE: usize = 32;

pub const WARPGROUP_SIZE: usize = 4 * WARP_SIZE;

/// Global memory moves in pieces of this many bytes.
pub const SECTOR: usize = 32;
