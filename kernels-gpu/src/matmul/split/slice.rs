//! One slice of k: its f32 values, and the numbers of its lines among those of all slices.

use core::array;
use core::ops::Range;

use warpsmith_device::prelude::*;

use super::packed::TILE;
use crate::matmul::block_sliced::Slices;
use crate::matmul::parts::tiles::BN;

/// How a product is cut into slices, and those into lines. The host works it out, as a kernel's
/// parameters take no registers, and whatever it derives from them does.
#[derive(Clone, Copy)]
pub struct Partition {
    /// The number of slices.
    pub slices: usize,
    /// The length of each, which is whole steps. The last may overhang A and B.
    pub depth: usize,
    /// The lines of a slice that are for the columns of B: whole tiles of C, of either product.
    pub col_lines: usize,
    /// All its lines. After those of B come the rows of A, in whole tiles.
    pub lines: usize,
}

/// A [`Partition`] on its way to a kernel.
pub type PartitionWords = [usize; 4];

impl Partition {
    /// That of an m x n result. Sizes that no memory holds saturate.
    pub const fn new(m: usize, n: usize, Slices { count, depth }: Slices) -> Self {
        let col_lines = n.div_ceil(BN).saturating_mul(BN);
        let lines = col_lines.saturating_add(m.div_ceil(TILE).saturating_mul(TILE));
        Self { slices: count, depth, col_lines, lines }
    }

    /// For the host.
    pub const fn to_words(self) -> PartitionWords {
        [self.slices, self.depth, self.col_lines, self.lines]
    }

    /// For a kernel.
    #[inline(always)]
    pub const fn from_words([slices, depth, col_lines, lines]: PartitionWords) -> Self {
        Self { slices, depth, col_lines, lines }
    }
}

/// One of the two matrices.
#[derive(Clone, Copy)]
pub enum Factor {
    /// The left one.
    A,
    /// The right one.
    B,
}

impl Factor {
    /// Its own of two things, the first for A.
    #[inline(always)]
    pub fn pick<T>(self, [of_a, of_b]: [T; 2]) -> T {
        match self {
            Self::A => of_a,
            Self::B => of_b,
        }
    }
}

/// Some columns of A, and the same rows of B.
#[derive(Clone, Copy)]
pub struct Slice {
    /// All of A.
    pub a: Matrix<f32>,
    /// All of B.
    pub b: Matrix<f32>,
    /// Which slice it is.
    pub nth: usize,
    /// How it was cut.
    pub partition: Partition,
}

impl Slice {
    /// The first slice of A and B.
    #[inline(always)]
    pub fn first(a: Matrix<f32>, b: Matrix<f32>, partition: PartitionWords) -> Self {
        Self { a, b, nth: 0, partition: Partition::from_words(partition) }
    }

    /// The number of its line at `place`, which counts from its first.
    #[inline(always)]
    pub fn line(self, place: usize) -> usize {
        self.nth * self.partition.lines + place
    }

    /// The number of a row of A.
    #[inline(always)]
    pub fn row_line(self, row: usize) -> usize {
        self.line(self.partition.col_lines + row)
    }

    /// The number of a column of B.
    #[inline(always)]
    pub fn col_line(self, col: usize) -> usize {
        self.line(col)
    }

    /// Which matrix the line at `place` is from.
    #[inline(always)]
    pub fn factor_at(self, place: usize) -> Factor {
        if place < self.partition.col_lines { Factor::B } else { Factor::A }
    }

    /// Its k, counted in A and B.
    #[inline(always)]
    pub fn terms(self) -> Range<usize> {
        let start = self.nth * self.partition.depth;
        start..self.a.cols().min(start + self.partition.depth)
    }

    /// The two factors of a cell's term. `k` counts from the start of the slice.
    #[inline(always)]
    #[track_caller]
    pub fn term(self, (row, col): (usize, usize), k: usize) -> (f32, f32) {
        let k = self.terms().start + k;
        (self.a.get_or_zero(row, k), self.b.get_or_zero(k, col))
    }

    /// `N` octets of the line at `place`: the `first`, and those that follow so far `apart`. All
    /// their loads are under way at once. What lies beyond the slice is zeros.
    #[inline(always)]
    pub fn octets<const N: usize>(self, place: usize, first: usize, apart: usize) -> [[f32; 8]; N] {
        let Self { a, b, partition: Partition { depth, col_lines, .. }, .. } = self;
        let k_of = |nth: usize| {
            let k = 8 * (first + nth * apart);
            if k < depth { self.terms().start + k } else { a.cols().next_multiple_of(8) }
        };
        let mut octets = [[0.0; 8]; N];
        match self.factor_at(place) {
            Factor::A => {
                let row = place - col_lines;
                for (nth, octet) in octets.iter_mut().enumerate() {
                    // Two loads, the widest there are.
                    let quads: [[f32; 4]; 2] =
                        array::from_fn(|i| a.get_run_or_zero(row, k_of(nth) + 4 * i));
                    *octet = array::from_fn(|i| quads[i / 4][i % 4]);
                }
            }
            Factor::B => {
                for (nth, octet) in octets.iter_mut().enumerate() {
                    *octet = b.get_down_or_zero(k_of(nth), place);
                }
            }
        }
        octets
    }
}
