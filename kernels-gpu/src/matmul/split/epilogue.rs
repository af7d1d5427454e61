//! From a sum to D: add the drift back, undo the scaling, apply the [`Output`], and mark the cell if
//! it is one of the [`suspects`](super::suspects).
//!
//! A cell that is computed again needs its C again. So where D overwrites C and the guard may yet
//! object, each cell of C is *saved* as it is read.

use core::array;

use warpsmith_device::{BatchMut, Lattice, Pod, pin};

use super::drift;
use super::format::{Format, Tier, power_of_two};
use super::guard::Tolerance;
use super::lines::{Summary, TOP};
use super::product::Product;
use crate::matmul::collective::output::Output;

/// Where the sums of one tile go, and what is needed to get them there.
#[derive(Clone, Copy)]
pub struct Epilogue<F> {
    /// Whose they are.
    pub product: Product<F>,
    /// The terms of a partial accumulator.
    partial: usize,
    /// If not, no sum is suspect.
    is_guarded: bool,
    /// Whether the call's fp16 product [may leave cells to redo](super::status::Survey::may_redo).
    may_redo: bool,
    /// Whether the compiler [knows](Self::plain) that D is just the sums.
    is_plain: bool,
    /// For bf16: what undoes the lifts of A and of B.
    unlifts: [f32; 2],
}

impl<F: Format> Epilogue<F> {
    /// That of a product whose tensor cores sum so many terms in a `partial` accumulator. The cells
    /// of a tile that took no steps are certified.
    ///
    /// # Safety
    /// The product's buffers must be whole.
    #[inline(always)]
    pub unsafe fn new(
        product: Product<F>,
        partial: usize,
        may_redo: bool,
        took_steps: bool,
    ) -> Self {
        let lifts = match F::TIER {
            // SAFETY: the caller's promise.
            Tier::Bf16x6 => unsafe { product.status.survey() }.lifts(),
            _ => [0; 2],
        };
        let is_guarded = may_redo && took_steps && F::TIER == Tier::Fp16x3;
        Self {
            may_redo,
            product,
            partial,
            is_guarded,
            is_plain: false,
            unlifts: array::from_fn(|side| power_of_two(-lifts[side])),
        }
    }

    /// The same, if D is just the sums. Where that is inlined, no branch is left among the stores.
    /// The second tier is too rare to get that code twice.
    #[inline(always)]
    pub fn plain(self) -> Option<Self> {
        (F::TIER == Tier::Fp16x3 && self.output().is_plain())
            .then_some(Self { is_plain: true, ..self })
    }

    /// The summaries of `N` rows of A, from `top` on, so far `apart`. Rows below C get any.
    ///
    /// # Safety
    /// The rows must all lie in one tile.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn of_rows<const N: usize>(self, top: usize, apart: usize) -> [Summary; N] {
        let first =
            self.product.slice.row_line(if top < self.product.slice.a.rows() { top } else { 0 });
        // SAFETY: the caller's promise, and the lines are padded to whole tiles.
        array::from_fn(|i| unsafe { self.product.lines.summary(first + i * apart) })
    }

    /// The summary of a column of B. Columns beyond C get any.
    ///
    /// # Safety
    /// The column must be in a cluster tile of C.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn of_col(self, col: usize) -> Summary {
        // SAFETY: that overhangs B's lines by at most a tile of them, and A's come next.
        unsafe { self.product.lines.summary(self.product.slice.col_line(col)) }
    }

    /// Where the cells go, with C as it was before the call.
    #[inline(always)]
    pub fn output(self) -> Output {
        let (Product { outputs, saved, slice, .. }, is_saved) = (self.product, self.may_redo);
        let output = outputs.get(slice.nth);
        if is_saved { with_saved(output, saved, slice.nth) } else { output }
    }

    /// Stores the `sums` of a thread's `cells`, whose lines are these `rows` and `cols`. Returns a bit
    /// for each sum that is suspect.
    #[inline(always)]
    pub fn store<const ROWS: usize, const COLS: usize, const RUN: usize>(
        self,
        cells: Lattice<ROWS, COLS, RUN>,
        (rows, cols): (&[Summary; ROWS], &[Summary; COLS]),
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
        let Product { outputs, saved, slice, .. } = self.product;
        let sums = array::from_fn(
            #[inline(always)]
            |i| array::from_fn(|j| self.cell(sums[i][j], rows[i], cols[j])),
        );
        if self.is_plain {
            outputs.d.get_or_empty(slice.nth).set_lattice(cells, &sums);
            return suspects;
        }
        let is_first = F::TIER == Tier::Fp16x3;
        let output = if is_first { outputs.get(slice.nth) } else { self.output() };
        let combined = output.combine(
            cells,
            sums,
            #[inline(always)]
            |c| {
                if is_first && self.may_redo {
                    saved.pinned().get_or_empty(slice.nth).set_lattice(cells, c);
                }
            },
        );
        output.d.set_lattice(cells, &combined);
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

/// The `nth` output, once the fp16 product has overwritten D. If C was D, it is now in `saved`.
#[inline(always)]
pub fn with_saved(mut output: Output, saved: BatchMut<f32>, nth: usize) -> Output {
    if saved.cols() > 0 {
        output.c = saved.pinned().get_or_empty(nth).readable();
    }
    output
}
