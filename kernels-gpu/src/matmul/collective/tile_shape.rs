//! The tile of the Hopper kernels, and the threads that compute it.

use warpsmith_device::Dim3;
use warpsmith_device::hopper::{warpgroup, wgmma};

/// The rows of a tile.
pub const BM: usize = 128;
/// Its columns.
pub const BN: usize = 256;

/// The blocks of a cluster. Their tiles lie one above the other, and form a *cluster tile*.
pub const CLUSTER: u32 = 2;

/// The warpgroups that multiply, each for its own rows of the tile. The producer's comes last.
pub const CONSUMERS: u32 = (BM / wgmma::M) as u32;
/// The consumers and the producer.
pub const BLOCK: Dim3 = Dim3::x((CONSUMERS + 1) * warpgroup::THREADS);
