//! From a sum to C: add the drift back, undo the scaling, store, and mark the cell if it is
//! one of the [`suspects`](super::suspects).

use core::array;

use warpsmith_device::prelude::*;
use warpsmith_device::{Pod, pin};

use super::drift;
use super::format::{Format, Tier, power_of_two};
use super::guard::Tolerance;
use super::lines::{Summary, TOP};
use super::product::Product;

/// Where the sums of one tile go, and what is needed to get them there.
#[derive(Clone, Copy)]
pub struct Epilogue<F> {
    /// The slice's partial result.
    pub result: MatrixMut<f32>,
    /// Whose it is.
    pub product: Product<F>,
    /// The terms of a partial accumulator.
    partial: usize,
    /// If not, no sum is suspect.
    is_guarded: bool,
    /// For bf16: what undoes the lifts of A and of B.
    unlifts: [f32; 2],
}

impl<F: Format> Epilogue<F> {
    /// That of a product whose tensor cores sum so many terms in a `partial` accumulator. A tile
    /// `is_guarded` unless all its cells are known to be certified.
    ///
    /// # Safety
    /// The product's buffers must be whole.
    #[inline(always)]
    pub unsafe fn new(product: Product<F>, partial: usize, is_guarded: bool) -> Self {
        let Product { slice, partials, status, .. } = product;
        // SAFETY: the caller's promise.
        let result =
            unsafe { partials.matrix_unchecked(slice.nth, slice.a.rows(), slice.b.cols()) };
        let lifts = match F::TIER {
            // SAFETY: likewise.
            Tier::Bf16x6 => unsafe { status.survey() }.lifts(),
            _ => [0; 2],
        };
        let is_guarded = is_guarded && F::TIER == Tier::Fp16x3;
        Self {
            result,
            product,
            partial,
            is_guarded,
            unlifts: array::from_fn(|side| power_of_two(-lifts[side])),
        }
    }

    /// The summaries of `N` rows of A, from `top` on, so far `apart`. Rows below C get any.
    ///
    /// # Safety
    /// The rows must all lie in one tile.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn of_rows<const N: usize>(self, top: usize, apart: usize) -> [Summary; N] {
        let first = self.product.slice.row_line(if top < self.result.rows() { top } else { 0 });
        // SAFETY: the caller's promise, and the lines are padded to whole tiles.
        array::from_fn(|i| unsafe { self.product.lines.summary(first + i * apart) })
    }

    /// The summary of a column of B. Columns beyond C get any.
    ///
    /// # Safety
    /// The column must be in a tile of C.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn of_col(self, col: usize) -> Summary {
        // SAFETY: that overhangs B's lines by at most a tile of them, and A's come next.
        unsafe { self.product.lines.summary(self.product.slice.col_line(col)) }
    }

    /// Stores those of a thread's `sums` that are inside C. Their rows lie so far `apart` from
    /// `top` on, and their columns in runs of `RUN` neighbours. Returns a bit for each sum that is
    /// suspect.
    #[inline(always)]
    pub fn store<const RUN: usize, const ROWS: usize, const COLS: usize>(
        self,
        (rows, top, apart): (&[Summary; ROWS], usize, u16),
        (cols, col_at): (&[Summary; COLS], impl Fn(usize) -> usize),
        sums: &[[f32; COLS]; ROWS],
    ) -> u32
    where
        [f32; RUN]: Pod,
    {
        // This is pinned and comes first, so that the cells can then take the registers of the
        // sums.
        let suspects = if self.is_guarded {
            pin(Tolerance::of(self.product.slice).suspects_among(sums, rows, cols))
        } else {
            0
        };
        for j in grid::steps(0, COLS, RUN) {
            let cell = |i: usize, j: usize| self.cell(sums[i][j], rows[i], cols[j]);
            let runs = array::from_fn(|i| array::from_fn(|nth| cell(i, j + nth)));
            self.result.set_down_if_inside::<RUN, ROWS>((top, col_at(j)), apart, runs);
        }
        suspects
    }

    #[inline(always)]
    fn cell(self, sum: f32, row: Summary, col: Summary) -> f32 {
        let sum = drift::restore(sum, (row, col), self.partial);
        if F::TIER == Tier::Fp16x3 {
            // If the ceilings' product underflows, so does every term of the true sum.
            sum * (1.0 / (TOP * TOP)) * (row.ceiling().0 * col.ceiling().0)
        } else {
            sum * self.unlifts[0] * self.unlifts[1]
        }
    }
}
