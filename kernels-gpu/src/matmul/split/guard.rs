//! Says whether a cell of the fp16 product can be trusted, though values underflowed on the way.
//!
//! The promise is an error that is small beside the cell's |A||B|: the sum of its terms' magnitudes.
//! Working that out would be a second product. But a cell is *certified* as soon as an upper bound
//! on its loss is small beside any lower bound on that sum, and both can be had for little:
//!
//! | the loss is at most | which clears |
//! |---|---|
//! | a product of two norms, for each line | |
//! | nothing, if the underflowing values meet only zeros | exact zeros |
//!
//! | \|A\|\|B\| is at least | which clears |
//! |---|---|
//! | the sum itself | nearly every cell |
//! | the many terms in which both values are large, which a [`Signature`] shows | dense lines whose sum cancels |
//! | the terms at the lines' peaks | spiky lines whose sum cancels |
//!
//! Three sieves apply them, each finer and dearer than the last: [`Tolerance::suspects_among`] on
//! all cells, [`Tolerance::is_suspect`] where that leaves many, and the [`Guard`] on the few that remain.

use core::array;

use warpsmith_device::ReadOnly;

use super::format::power_of_two;
use super::lines::{Details, Lines, MOST_LOSS, Norms, Summary, TOP};
use super::packed::LEAST_DEPTH;
use super::signature::Signature;
use super::slice::{Factor, Slice};

/// A line is *spiky* if its magnitudes add up to no more than so many times its ceiling.
const FEW: f32 = 8.0;
/// A sum that is so many times smaller than its terms has lost three bits.
const CANCELLATION: f32 = 8.0;

/// How much of its |A||B| underflow may cost a cell.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// The |A||B| that it takes for each unit of loss.
    per_loss: f32,
}

impl Tolerance {
    /// 64 roundings, or 32 in sums so short that a plain f32 loop would stay far below that.
    #[inline(always)]
    pub fn of(slice: Slice) -> Self {
        Self { per_loss: power_of_two(if slice.partition.depth < LEAST_DEPTH { 19 } else { 18 }) }
    }

    /// The least |A||B| beside which what `line` lost does not matter, in a sum with `partner`. The
    /// first bound is Cauchy and Schwarz's, and the second is the better for a spiky partner.
    #[inline(always)]
    fn needed_for(self, line: Norms, partner: Norms) -> f32 {
        (line.lost() * partner.euclidean()).min(MOST_LOSS * partner.absolute()) * self.per_loss
    }

    #[inline(always)]
    fn needed(self, row: Norms, col: Norms) -> f32 {
        self.needed_for(row, col) + self.needed_for(col, row)
    }

    /// A bit for each of the scaled `sums`, row by row, that is too small for the worst of the lines.
    /// That takes two instructions each, and no branch.
    #[inline(always)]
    pub fn suspects_among<const ROWS: usize, const COLS: usize>(
        self,
        sums: &[[f32; COLS]; ROWS],
        rows: &[Summary; ROWS],
        cols: &[Summary; COLS],
    ) -> u32 {
        const { assert!(ROWS * COLS <= u32::BITS as usize) };
        let needed = self.needed(Norms::above(rows), Norms::above(cols));
        let sign = |sum: &f32| (sum.abs() - needed).to_bits() >> 31;
        sums.as_flattened().iter().rfold(0, |bits, sum| bits << 1 | sign(sum))
    }

    /// Whether neither the magnitude of a cell's scaled `sum` nor the signatures vouch for it.
    #[inline(always)]
    pub fn is_suspect(self, sum: f32, row: Summary, col: Summary) -> bool {
        (sum < self.needed(row.norms, col.norms)) & !Signature::certify(row, col)
    }
}

/// What it takes to look into the cells of one slice.
#[derive(Clone, Copy)]
pub struct Guard {
    /// The values.
    pub slice: Slice,
    /// What is known of their lines.
    pub lines: Lines<ReadOnly>,
}

impl Guard {
    /// Whether a cell can be trusted. `sum` gives the magnitude of its scaled sum, from its two lines,
    /// and is called only if all else fails.
    ///
    /// # Safety
    /// The cell's two lines must be there.
    #[inline(always)]
    pub unsafe fn certifies(
        self,
        cell: (usize, usize),
        sum: impl FnOnce(Summary, Summary) -> f32,
    ) -> bool {
        let Self { slice, lines } = self;
        // SAFETY: the caller's promise.
        let read = |line| unsafe { (lines.summary(line), lines.details(line)) };
        let ((row, of_row), (col, of_col)) =
            (read(slice.row_line(cell.0)), read(slice.col_line(cell.1)));
        let [row_is_clear, col_is_clear] =
            [is_clear_of(of_row, of_col), is_clear_of(of_col, of_row)];
        // With a NaN or an infinity in a line, no finite term counts.
        let is_finite = of_row.non_finite + of_col.non_finite == 0;
        if Signature::certify(row, col) | (row_is_clear & col_is_clear) | !is_finite {
            return true;
        }

        // If at most two values of a line underflow, they are the ends of their span.
        let has_few = |of: Details| matches!(of.underflows, 1 | 2);
        let ends = |of: Details| match has_few(of) {
            true => [of.underflowing.start, of.underflowing.end - 1],
            false => [u32::MAX; 2],
        };
        let ks = [[of_row.peak, of_col.peak], ends(of_row), ends(of_col)];
        let terms = slice.terms::<6>(cell, array::from_fn(|nth| ks[nth / 2][nth % 2]));
        let meets_zeros = |of: Details, first: usize, partner: Factor| {
            has_few(of)
                & (partner.pick(terms[first]) == 0.0)
                & (partner.pick(terms[first + 1]) == 0.0)
        };
        let needed_for = |is_clear: bool, line: Summary, partner: Summary| {
            if is_clear { 0.0 } else { Tolerance::of(slice).needed_for(line.norms, partner.norms) }
        };
        let needed = needed_for(row_is_clear | meets_zeros(of_row, 2, Factor::B), row, col)
            + needed_for(col_is_clear | meets_zeros(of_col, 4, Factor::A), col, row);
        let at_peaks = at_peaks([terms[0], terms[1]], (row, of_row), (col, of_col));
        at_peaks >= needed || sum(row, col) >= needed
    }

    /// Whether a cell is the small difference of a few large terms. An f32 loop gets that nearly
    /// exact, and the last bit that fp16 pieces miss shows in it, though it is within the bound.
    ///
    /// # Safety
    /// As for [`certifies`](Self::certifies).
    #[inline(always)]
    pub unsafe fn is_difference(self, cell: (usize, usize), sum: impl FnOnce() -> f32) -> bool {
        let Self { slice, lines } = self;
        // SAFETY: the caller's promise.
        let read = |line| unsafe { (lines.summary(line), lines.details(line)) };
        let (row, col) = (read(slice.row_line(cell.0)), read(slice.col_line(cell.1)));
        let is_spiky = |line: Summary| {
            !Signature(line.signature()).is_dense() & (line.norms.absolute() <= FEW * TOP)
        };
        if !(is_spiky(row.0) | is_spiky(col.0)) {
            return false;
        }
        let at_peaks = at_peaks(slice.terms(cell, [row.1.peak, col.1.peak]), row, col);
        at_peaks > 0.0 && at_peaks > CANCELLATION * sum()
    }
}

/// The scaled magnitudes of a cell's `terms` at the peaks of its row and of its column, added up.
#[inline(always)]
fn at_peaks(
    terms: [[f32; 2]; 2],
    (row, of_row): (Summary, Details),
    (col, of_col): (Summary, Details),
) -> f32 {
    let size = |[x, y]: [f32; 2]| (x * row.ceiling().scale() * (y * col.ceiling().scale())).abs();
    size(terms[0]) + if of_row.peak == of_col.peak { 0.0 } else { size(terms[1]) }
}

/// Whether all that underflows in `line` lies before or after all that is not zero in `partner`.
#[inline(always)]
fn is_clear_of(line: Details, partner: Details) -> bool {
    line.underflowing.overlap(partner.support).is_empty()
}
