//! Where the halves of A and B are kept.
//!
//! The layout is ours to choose, so it is the very image that the tensor cores read in shared
//! memory. Loading a step is then one straight copy, and no edge needs a thought: all is padded
//! with zeros to whole tiles and steps. From the outside in:
//!
//! ```text
//! slice > tile of lines > step of 32 k > hi, lo > octet of 8 k > line in the tile > 8 fp16
//!                                        '------------- one slab, one copy -------------'
//! ```

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;

use super::scaling::Halves;
use crate::matmul::parts::tiles::{BM, BN};

/// The product moves along k by this much.
pub const STEP: usize = 32;

/// Octets in a step of one line.
pub const OCTETS: usize = STEP / 8;

/// The m and n of a product, and the depth of each of its slices. None is zero.
pub type Sides = [usize; 3];

/// Rows of A, in tiles.
pub type RowPlanes = Planes<BM>;
/// Columns of B, in tiles.
pub type ColPlanes = Planes<BN>;

/// A shallower slice would not be worth its layer, and could break the error bound.
pub const LEAST_DEPTH: usize = 4 * STEP;

/// The layout of the lines of one slice, in tiles of `TILE` lines.
#[derive(Clone, Copy)]
pub struct Planes<const TILE: usize> {
    /// Steps in a line.
    pub steps: usize,
    /// The tiles of the slices before this one.
    first_tile: usize,
}

impl<const TILE: usize> Planes<TILE> {
    /// Lines in a tile.
    pub const TILE: usize = TILE;
    /// How far, in octets, a lo half lies from its hi half.
    pub const LO: usize = OCTETS * TILE;
    /// Octets in one step of one tile.
    pub const SLAB: usize = 2 * Self::LO;

    /// The layout of the nth `slice`, if each has so many `lines` of `depth` values.
    #[inline(always)]
    pub const fn new(slice: usize, lines: usize, depth: usize) -> Self {
        Self { steps: depth.div_ceil(STEP), first_tile: slice * lines.div_ceil(TILE) }
    }

    /// `lines`, padded to whole tiles.
    #[inline(always)]
    pub const fn padded(lines: usize) -> usize {
        lines.div_ceil(TILE).saturating_mul(TILE)
    }

    /// The octets that so many `lines` of `depth` values take, or `usize::MAX` if there are more.
    pub const fn len(lines: usize, depth: usize) -> usize {
        lines.div_ceil(TILE).saturating_mul(depth.div_ceil(STEP)).saturating_mul(Self::SLAB)
    }

    /// Where a slab starts.
    #[inline(always)]
    pub const fn slab(self, tile: usize, step: usize) -> usize {
        ((self.first_tile + tile) * self.steps + step) * Self::SLAB
    }

    /// Where a line's statistics are, among those of all slices.
    #[inline(always)]
    pub const fn stats(self, line: usize) -> usize {
        self.first_tile * TILE + line
    }

    /// Stores values `8 * octet..` of a line.
    #[inline(always)]
    #[track_caller]
    pub fn store(self, planes: VectorMut<Octet>, line: usize, octet: usize, halves: &Halves) {
        let hi = self.slab(line / TILE, octet / OCTETS) + octet % OCTETS * TILE + line % TILE;
        planes.set(hi, halves.hi);
        planes.set(hi + Self::LO, halves.lo);
    }
}
