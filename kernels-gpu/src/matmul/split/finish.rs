//! From a thread's sums to C: undo the scaling, store, and list the cells in doubt.

use warpsmith_device::hopper::wgmma::{self, Accumulator};
use warpsmith_device::prelude::*;

use super::scaling::{self, Line, LineStats};
use super::status::{self, Doubt, Status};

/// Where sums go, and what is needed to get them there.
#[derive(Clone, Copy)]
pub struct Output {
    /// The statistics of A's rows.
    pub rows: Vector<LineStats>,
    /// The statistics of B's columns.
    pub cols: Vector<LineStats>,
    /// The result.
    pub c: MatrixMut<f32>,
    /// Counts the cells in doubt.
    pub status: VectorMut<Status>,
    /// Lists as many of them as fit.
    pub doubts: VectorMut<Doubt>,
}

impl Output {
    /// Finishes this thread's share of an accumulator, whose first sum belongs at (`row`, `col`).
    ///
    /// # Safety
    /// `rows` and `cols` must reach as far as the accumulator, and `status` must not be empty.
    #[inline(always)]
    pub unsafe fn finish(self, sums: &mut Accumulator, row: usize, col: usize) {
        let place = |index| {
            let (down, across) = wgmma::position(0, index);
            (row + down, col + across)
        };
        // A thread's sums come in fours: two neighbours in one row, and the two 8 rows below.
        // SAFETY: the caller's promise.
        let rows = unsafe { [self.rows.get_unchecked(row), self.rows.get_unchecked(row + 8)] };
        let mut doubtful = 0u64;
        for (index, sum) in sums.iter_mut().enumerate() {
            // SAFETY: the caller's promise. Columns are read in pairs, which the compiler merges.
            let cols = unsafe {
                self.cols.cast::<[LineStats; 2]>().get_unchecked(col / 2 + index / 4 * 4)
            };
            let (row, col) = (Line::new(rows[index / 2 % 2]), Line::new(cols[index % 2]));
            doubtful |= u64::from(scaling::is_doubtful(*sum, row, col)) << index;
            *sum = scaling::unscale(*sum, row, col);
        }
        for (pair, &sums) in sums.as_chunks::<2>().0.iter().enumerate() {
            let (row, col) = place(2 * pair);
            self.c.set_run_if_inside(row, col, sums);
        }
        while doubtful != 0 {
            let (row, col) = place(doubtful.trailing_zeros() as usize);
            doubtful &= doubtful - 1;
            // SAFETY: the caller's promise.
            if self.c.contains(row, col) && !unsafe { self.list_doubt(row, col) } {
                break;
            }
        }
    }

    /// Returns whether the list had room. Once it has none, the exact count no longer matters.
    ///
    /// # Safety
    /// `status` must not be empty.
    #[inline(always)]
    unsafe fn list_doubt(self, row: usize, col: usize) -> bool {
        // SAFETY: the count lies in the first status, and the slot is checked.
        unsafe {
            let counts = self.status.cast::<u64>();
            core::hint::assert_unchecked(status::DOUBTS < counts.len());
            let slot = counts.atomic_add(status::DOUBTS, 1) as usize;
            let has_room = slot < self.doubts.len();
            if has_room {
                self.doubts.set_unchecked(slot, [row as u64, col as u64]);
            }
            has_room
        }
    }
}
