//! Where the pieces of A and B are kept.
//!
//! The layout is ours to choose, so it is the very image that the tensor cores read in shared
//! memory. Loading a step is then one straight copy, and no edge needs a thought: all is padded
//! with zeros to whole tiles and steps. A *line* is a column of B or a row of A, within one slice
//! of k. From the outside in:
//!
//! ```text
//! slice > B, A > tile of 128 lines > step > piece > octet of 8 k > line in the tile > 8 values
//!                                          '---------------- one slab, one copy ---------------'
//! ```

use core::marker::PhantomData;

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;

use super::format::{Format, Fp16x3, Pieces};

/// Lines in a tile.
pub const TILE: usize = 128;

/// A slice is whole steps of this many k, which is one step of fp16x3 and two of bf16x6.
pub const STEP: usize = Fp16x3::STEP;

/// A shallower slice would not be worth its partial result, and could break the error bound.
pub const LEAST_DEPTH: usize = 4 * STEP;

/// The layout of lines of some depth, in format `F`.
#[derive(Clone, Copy)]
pub struct Layout<F> {
    /// The format's steps in a line.
    pub steps: usize,
    format: PhantomData<F>,
}

impl<F: Format> Layout<F> {
    /// The octets of one piece of a slab.
    pub const PIECE: usize = F::STEP / 8 * TILE;
    /// The octets of a slab.
    pub const SLAB: usize = F::PIECES * Self::PIECE;

    /// The layout of lines of `depth` values, which is whole [`STEP`]s.
    #[inline(always)]
    pub const fn new(depth: usize) -> Self {
        Self { steps: depth / F::STEP, format: PhantomData }
    }

    /// The octets of so many `lines`, or `usize::MAX` if there are more.
    pub const fn len(self, lines: usize) -> usize {
        (lines / TILE).saturating_mul(self.steps).saturating_mul(Self::SLAB)
    }

    /// Where a slab starts.
    #[inline(always)]
    pub const fn slab(self, tile: usize, step: usize) -> usize {
        (tile * self.steps + step) * Self::SLAB
    }

    /// Where the hi pieces of values `8 * octet..` of a line are.
    #[inline(always)]
    pub const fn hi(self, line: usize, octet: usize) -> usize {
        let per_step = F::STEP / 8;
        self.slab(line / TILE, octet / per_step) + octet % per_step * TILE + line % TILE
    }

    /// How far an octet lies from the one so many `octets` before it, which are whole steps.
    #[inline(always)]
    pub const fn distance(octets: u32) -> usize {
        octets as usize * (F::PIECES * TILE)
    }

    /// Stores the `pieces` of an octet, whose [`hi`](Self::hi) ones go to that place.
    ///
    /// # Safety
    /// `packed` must have the slab.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn store(packed: VectorMut<Octet>, hi: usize, pieces: &Pieces) {
        for piece in 0..F::PIECES {
            // SAFETY: the caller's promise.
            unsafe { packed.set_unchecked(hi + piece * Self::PIECE, pieces.octets[piece]) };
        }
    }
}
