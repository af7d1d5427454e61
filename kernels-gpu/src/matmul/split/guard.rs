//! Says whether a cell of the fp16 product can be trusted, though values underflowed on the way.
//!
//! The promise is an error that is small beside the cell's |A||B|: the sum of its terms' magnitudes.
//! Working that out would be a second product. But a cell is *certified* as soon as an upper bound
//! on its loss is small beside any lower bound on that sum, and both can be had for little:
//!
//! | | the loss is at most | \|A\|\|B\| is at least | costs |
//! |---|---|---|---|
//! | [`is_suspect`] | ‖lost‖ ‖partner‖, for each line | the sum itself | a comparison |
//! | [`Guard::certifies`] | nothing, if the underflowing values meet only zeros | the term at either line's peak | a few loads |
//!
//! The first clears nearly all cells. The second is for those whose sums cancel, or are exact zeros.

use warpsmith_device::ReadOnly;

use super::format::power_of_two;
use super::lines::{Details, Lines, Norms, Summary};
use super::slice::Slice;

/// Underflow may cost a cell this share of its |A||B|, which is 32 roundings.
const TOLERANCE: f32 = power_of_two(-19);

/// The most that the underflowing values of `line` cost its sum with `partner`, by Cauchy and Schwarz.
#[inline(always)]
fn loss(line: Norms, partner: Norms) -> f32 {
    line.lost() * partner.whole()
}

/// Whether a cell's scaled `sum` is too small to vouch for it. NaN and infinity never are.
#[inline(always)]
pub fn is_suspect(sum: f32, row: Norms, col: Norms) -> bool {
    sum.abs() * TOLERANCE < loss(row, col) + loss(col, row)
}

/// A bit for each of the `sums` that [`is_suspect`], row by row.
#[inline(always)]
pub fn suspects_among<const ROWS: usize, const COLS: usize>(
    sums: &[[f32; COLS]; ROWS],
    rows: &[Summary; ROWS],
    cols: &[Summary; COLS],
) -> u32 {
    const { assert!(ROWS * COLS <= u32::BITS as usize) };
    // Suspects are rare, so one quick look at the worst case comes first.
    let sums = sums.as_flattened();
    let least = sums.iter().fold(f32::INFINITY, |least, sum| least.min(sum.abs()));
    if !is_suspect(least, Norms::worst_of(rows), Norms::worst_of(cols)) {
        return 0;
    }
    let is_suspect =
        |nth: usize| is_suspect(sums[nth], rows[nth / COLS].norms, cols[nth % COLS].norms);
    (0..ROWS * COLS).fold(0, |bits, nth| bits | u32::from(is_suspect(nth)) << nth)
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
    /// Whether a few of its terms show that a cell can be trusted, whatever its sum.
    ///
    /// # Safety
    /// The cell's two lines must be there.
    #[inline(always)]
    pub unsafe fn certifies(self, cell: (usize, usize)) -> bool {
        let Self { slice, lines } = self;
        // SAFETY: the caller's promise.
        let read = |line| unsafe { (lines.summary(line), lines.details(line)) };
        let ((row, of_row), (col, of_col)) =
            (read(slice.row_line(cell.0)), read(slice.col_line(cell.1)));
        let [row_is_clear, col_is_clear] =
            [is_clear_of(of_row, of_col), is_clear_of(of_col, of_row)];
        // Either way the cell is as it should be: exact, or NaN or infinite.
        if (row_is_clear && col_is_clear) || of_row.non_finite + of_col.non_finite > 0 {
            return true;
        }

        // All these loads are under way at once.
        let term = |k: u32| slice.term(cell, k as usize);
        let ends =
            |of: Details| [term(of.underflowing.start), term(of.underflowing.end.max(1) - 1)];
        let (at_row_peak, at_col_peak) = (term(of_row.peak), term(of_col.peak));
        let ([(_, b_first), (_, b_last)], [(a_first, _), (a_last, _)]) =
            (ends(of_row), ends(of_col));

        // If at most two values of a line underflow, they are the ends of their span.
        let row_is_clear =
            row_is_clear | (of_row.underflows <= 2) & (b_first == 0.0) & (b_last == 0.0);
        let col_is_clear =
            col_is_clear | (of_col.underflows <= 2) & (a_first == 0.0) & (a_last == 0.0);
        let most_loss = if row_is_clear { 0.0 } else { loss(row.norms, col.norms) }
            + if col_is_clear { 0.0 } else { loss(col.norms, row.norms) };
        let size =
            |(x, y): (f32, f32)| (x * row.ceiling().scale() * (y * col.ceiling().scale())).abs();
        size(at_row_peak).max(size(at_col_peak)) * TOLERANCE >= most_loss
    }
}

/// Whether all that underflows in `line` lies before or after all that is not zero in `partner`.
#[inline(always)]
fn is_clear_of(line: Details, partner: Details) -> bool {
    line.underflowing.overlap(partner.support).is_empty()
}
