//! One slice of k: its f32 values, and the numbers of its lines among those of all slices.

use core::array;
use core::ops::Range;

use warpsmith_device::prelude::*;

use super::packed::TILE;
use crate::matmul::collective::split_k::Slices;

/// How a product is cut into slices, and those into lines. The host works it out, as a kernel's
/// parameters take no registers, and whatever it derives from them does.
#[derive(Clone, Copy, Param)]
#[repr(C)]
pub struct Partition {
    /// The number of slices.
    pub slices: usize,
    /// The length of each, which is whole steps. The last may overhang A and B.
    pub depth: usize,
    /// The lines of a slice that are for the columns of B, in whole tiles.
    pub col_lines: usize,
    /// All its lines. After those of B come the rows of A, in whole tiles.
    pub lines: usize,
}

impl Partition {
    /// That of an m x n result. Sizes that no memory holds saturate.
    pub const fn new(m: usize, n: usize, Slices { count, depth }: Slices) -> Self {
        let col_lines = n.div_ceil(TILE).saturating_mul(TILE);
        let lines = col_lines.saturating_add(m.div_ceil(TILE).saturating_mul(TILE));
        Self { slices: count, depth, col_lines, lines }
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
    pub fn first(a: Matrix<f32>, b: Matrix<f32>, partition: Partition) -> Self {
        Self { a, b, nth: 0, partition }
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

    /// The two factors of a cell's term. `k` counts from the start of the slice, and beyond its end
    /// they are zeros.
    #[inline(always)]
    #[track_caller]
    pub fn term(self, (row, col): (usize, usize), k: usize) -> (f32, f32) {
        let k = if k < self.partition.depth { self.terms().start + k } else { usize::MAX };
        (self.a.get_or_zero(row, k), self.b.get_or_zero(k, col))
    }

    /// An octet of the line at `place`, with zeros beyond A and B.
    #[inline(always)]
    pub fn octet(self, place: usize, octet: u32) -> [f32; 8] {
        let k = self.terms().start + 8 * octet as usize;
        match self.factor_at(place) {
            Factor::A => {
                let quad = |k| self.a.get_run_or_zero(place - self.partition.col_lines, k);
                join([quad(k), quad(k + 4)])
            }
            Factor::B => self.b.get_down_or_zero(k, place),
        }
    }

    /// `N` of its octets: the `first`, and those that follow so far `apart`, a power of two. All
    /// their loads are under way at once. Those beyond the slice are zeros.
    ///
    /// Bounds checks would take more instructions than the split, so whole octets go without. The
    /// one that ends a ragged line is read by itself.
    #[inline(always)]
    pub fn octets<const N: usize>(self, place: usize, first: u32, apart: u32) -> [[f32; 8]; N] {
        let (Self { a, b, .. }, Range { start, end }) = (self, self.terms());
        let (len, octet_at) =
            (end.saturating_sub(start) as u32, |nth: usize| first + nth as u32 * apart);
        let mut octets = [[0.0; 8]; N];
        macro_rules! fill {
            (|$k:ident| $read:expr) => {
                for (nth, octet) in octets.iter_mut().enumerate() {
                    if octet_at(nth) < len / 8 {
                        let $k = start + 8 * octet_at(nth) as usize;
                        *octet = $read;
                    }
                }
            };
        }
        let row = place.wrapping_sub(self.partition.col_lines);
        // SAFETY: the line and the octet are inside the matrix, and each run is aligned.
        unsafe {
            if place < b.cols() && end <= b.rows() {
                fill!(|k| b.get_down_unchecked(k, place));
            } else if row < a.rows() && (a.cols() | start).is_multiple_of(4) {
                // Two loads, the widest there are.
                fill!(|k| join([a.get_run_unchecked(row, k), a.get_run_unchecked(row, k + 4)]));
            } else if row < a.rows() {
                fill!(|k| array::from_fn(|i| a.get_run_unchecked::<1>(row, k + i)[0]));
            }
        }
        if !len.is_multiple_of(8) && (len / 8) & (apart - 1) == first & (apart - 1) {
            let ragged = self.octet(place, len / 8);
            for (nth, octet) in octets.iter_mut().enumerate() {
                *octet = if octet_at(nth) == len / 8 { ragged } else { *octet };
            }
        }
        octets
    }
}

#[inline(always)]
fn join(quads: [[f32; 4]; 2]) -> [f32; 8] {
    array::from_fn(|i| quads[i / 4][i % 4])
}
