//! The steps in which a tile of lines holds only zeros, as in a triangular, banded or padded matrix.
//!
//! A product skips a step if either of its sides is such, unless the other has a NaN or an infinity,
//! which times zero is NaN. Each tile of lines has a word that says whether it has those, and then
//! a bit for each of its steps.

use warpsmith_device::prelude::*;
use warpsmith_device::{Access, ReadOnly, ReadWrite, VectorView, pin};

use super::format::Format;
use super::packed::{Layout, STEP};

const BITS: usize = u32::BITS as usize;

/// The words of a tile whose lines have `depth` values.
#[inline(always)]
pub const fn words_per_tile(depth: usize) -> usize {
    1 + (depth / STEP).div_ceil(BITS)
}

/// The words of all tiles, in global memory.
#[derive(Clone, Copy)]
pub struct ZeroSteps<A> {
    words: VectorView<u32, A>,
    per_tile: usize,
}

impl<A: Access> ZeroSteps<A> {
    /// Views the words, for lines of `depth` values.
    #[inline(always)]
    pub fn new(words: VectorView<u32, A>, depth: usize) -> Self {
        Self { words, per_tile: words_per_tile(depth) }
    }
}

impl ZeroSteps<ReadWrite> {
    /// Wipes the `first` word of a tile, and those that follow so far `apart`.
    #[inline(always)]
    pub fn wipe(self, tile: usize, first: usize, apart: usize) {
        for word in grid::steps(first, self.per_tile, apart) {
            self.words.set(tile * self.per_tile + word, 0);
        }
    }

    /// Notes that a tile has a NaN or an infinity.
    #[inline(always)]
    pub fn mark_non_finite(self, tile: usize) {
        self.words.atomic_max(tile * self.per_tile, 1);
    }

    /// Notes, once, that a [`STEP`] of a tile holds only zeros.
    #[inline(always)]
    pub fn mark_zero(self, tile: usize, step: usize) {
        self.words.atomic_add(tile * self.per_tile + 1 + step / BITS, 1 << (step % BITS));
    }
}

/// The steps that a product must take for `N` tiles of A times `N` tiles of B.
#[derive(Clone, Copy)]
pub struct LiveSteps<F, const N: usize> {
    /// `None` if no step of any tile is zero, which saves the loads.
    pub zero_steps: Option<ZeroSteps<ReadOnly>>,
    /// The product's, whose steps these are.
    pub layout: Layout<F>,
    /// The tiles of A, and those of B.
    pub tiles: [[u32; N]; 2],
}

/// These count in 32 bits, as the product leaves them few registers. No memory holds 2^32 slabs.
impl<F: Format, const N: usize> LiveSteps<F, N> {
    const PER_BIT: u32 = (STEP / F::STEP) as u32;

    /// All the steps, live or not.
    #[inline(always)]
    pub fn end(self) -> u32 {
        self.layout.steps as u32
    }

    /// How many are live.
    ///
    /// # Safety
    /// The tiles must have their words.
    #[inline(always)]
    pub unsafe fn count(self) -> u32 {
        let (mut count, mut nth) = (self.end(), 0);
        while self.zero_steps.is_some() && nth * u32::BITS * Self::PER_BIT < self.end() {
            // SAFETY: the caller's promise.
            count -= unsafe { self.skipped(nth) }.count_ones() * Self::PER_BIT;
            nth = pin(nth + 1); // Unrolled, this loop would take more registers than the sums leave.
        }
        count
    }

    /// The first live one from `step` on. Every step beyond the [`end`](Self::end) counts as live.
    ///
    /// # Safety
    /// The tiles must have their words.
    #[inline(always)]
    pub unsafe fn first_from(self, mut step: u32) -> u32 {
        while self.zero_steps.is_some() && step < self.end() {
            let bit = step / Self::PER_BIT;
            // SAFETY: the caller's promise.
            match (unsafe { self.skipped(bit / u32::BITS) } >> (bit % u32::BITS)).trailing_ones() {
                0 => break,
                skipped => step = (bit + skipped) * Self::PER_BIT,
            }
        }
        step
    }

    /// The `nth` word of the bits of the steps that are skipped.
    #[inline(always)]
    unsafe fn skipped(self, nth: u32) -> u32 {
        let Some(ZeroSteps { words, per_tile }) = self.zero_steps else { return 0 };
        let (mut zero, mut non_finite) = ([u32::MAX; 2], [0; 2]);
        for (side, tiles) in self.tiles.iter().enumerate() {
            for &tile in tiles {
                // Pinned, the addresses are not kept from one call to the next.
                let first = pin(tile) * per_tile as u32;
                // SAFETY: the callers are promised these words.
                unsafe {
                    non_finite[side] |= words.get_unchecked(first as usize);
                    zero[side] &= words.get_unchecked((first + 1 + nth) as usize);
                }
            }
        }
        let unless = |non_finite: u32, zero: u32| if non_finite == 0 { zero } else { 0 };
        unless(non_finite[1], zero[0]) | unless(non_finite[0], zero[1])
    }
}
