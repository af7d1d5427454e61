//! From a sum to C: undo the scaling, store, and list the cell if it is in doubt.

use core::array;

use warpsmith_device::Pod;
use warpsmith_device::prelude::*;

use super::planes::{ColPlanes, RowPlanes, Sides};
use super::scaling::{self, Line, LineStats};
use super::status::{Doubt, Notes};

/// Where the sums of one slice go, and what is needed to get them there.
#[derive(Clone, Copy)]
pub struct Output {
    /// The slice's layer. A single layer is C itself.
    pub layer: MatrixMut<f32>,
    rows: (Vector<LineStats>, RowPlanes),
    cols: (Vector<LineStats>, ColPlanes),
    notes: Notes,
    doubts: VectorMut<Doubt>,
}

impl Output {
    /// Views the buffers.
    ///
    /// # Safety
    /// `layers`, `rows` and `cols` must have room for that `slice`, and `status` must be whole.
    #[inline(always)]
    pub unsafe fn new(
        (layers, slice, [m, n, depth]): (VectorMut<f32>, usize, Sides),
        (rows, cols): (Vector<LineStats>, Vector<LineStats>),
        (status, doubts): (VectorMut<u32>, VectorMut<Doubt>),
    ) -> Self {
        let rows = (rows, RowPlanes::new(slice, m, depth));
        let cols = (cols, ColPlanes::new(slice, n, depth));
        // SAFETY: the caller's promise.
        let layer = unsafe { layers.matrix_unchecked(slice, m, n) };
        Self { layer, rows, cols, notes: Notes::new(status), doubts }
    }

    /// The statistics of `N` rows of A, from `top` on, so far `apart`. Rows below C get any.
    ///
    /// # Safety
    /// The rows must all lie in one tile.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn of_rows<const N: usize>(self, top: usize, apart: usize) -> [Line; N] {
        let (stats, layout) = self.rows;
        let first = layout.stats(if top < self.layer.rows() { top } else { 0 });
        // SAFETY: the caller's promise, and the planes are padded to whole tiles.
        array::from_fn(|i| Line::new(unsafe { stats.get_unchecked(first + i * apart) }))
    }

    /// The statistics of a column of B.
    ///
    /// # Safety
    /// The column must be in the planes.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn of_col(self, col: usize) -> Line {
        let (stats, layout) = self.cols;
        // SAFETY: the caller's promise.
        Line::new(unsafe { stats.get_unchecked(layout.stats(col)) })
    }

    /// Stores those of a thread's `sums` that are inside C. Their rows lie so far `apart` from `top`
    /// on, and their columns in runs of `RUN` neighbours.
    #[inline(always)]
    pub fn store<const RUN: usize, const ROWS: usize, const COLS: usize>(
        self,
        (rows, top, apart): (&[Line; ROWS], usize, u16),
        (cols, col_at): (&[Line; COLS], impl Fn(usize) -> usize),
        sums: &[[f32; COLS]; ROWS],
    ) where
        [f32; RUN]: Pod,
    {
        for j in grid::steps(0, COLS, RUN) {
            let cell = |i: usize, j: usize| scaling::unscale(sums[i][j], rows[i], cols[j]);
            let runs = array::from_fn(|i| array::from_fn(|nth| cell(i, j + nth)));
            self.layer.set_down_if_inside::<RUN, ROWS>((top, col_at(j)), apart, runs);
        }
        let mut doubtful = doubts_among(sums, rows, cols);
        while doubtful != 0 {
            let nth = doubtful.trailing_zeros() as usize;
            self.list_doubt(top + nth / COLS * usize::from(apart), col_at(nth % COLS));
            doubtful &= doubtful - 1;
        }
    }

    #[inline(always)]
    fn list_doubt(self, row: usize, col: usize) {
        // SAFETY: `new` was promised a whole status, and the place is inside the list.
        unsafe {
            if self.layer.contains(row, col)
                && let Some(place) = self.notes.count_doubt(self.doubts.len())
            {
                self.doubts.set_unchecked(place, [row as u64, col as u64]);
            }
        }
    }
}

/// A bit for each of the `sums` that is doubtful, row by row.
#[inline(always)]
fn doubts_among<const ROWS: usize, const COLS: usize>(
    sums: &[[f32; COLS]; ROWS],
    rows: &[Line; ROWS],
    cols: &[Line; COLS],
) -> u32 {
    const { assert!(ROWS * COLS <= u32::BITS as usize) };
    // Doubts are rare, so one quick look at the worst case comes first.
    let sums = sums.as_flattened();
    let least = sums.iter().fold(f32::INFINITY, |least, sum| least.min(sum.abs()));
    if !scaling::is_doubtful(least, Line::faintest(rows), Line::faintest(cols)) {
        return 0;
    }
    let is_doubtful =
        |nth: usize| scaling::is_doubtful(sums[nth], rows[nth / COLS], cols[nth % COLS]);
    (0..ROWS * COLS).fold(0, |bits, nth| bits | u32::from(is_doubtful(nth)) << nth)
}
