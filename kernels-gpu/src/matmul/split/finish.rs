//! From a warp's sums to C: undo the scaling, store, and list the cells in doubt.
//!
//! The tensor cores leave a thread with pairs of sums, strewn over many rows. Stored from there, a
//! warp would write 32 bytes to each of 8 rows. So the warp first lays a *piece* of its sums out on
//! a tray in shared memory, and picks them up again row by row, four neighbours to a thread.

use warpsmith_device::hopper::warpgroup;
use warpsmith_device::hopper::wgmma::{self, Accumulator};
use warpsmith_device::prelude::*;

use super::planes::RowPlanes;
use super::scaling::{self, Line, LineStats};
use super::status::{self, Doubt, Status};

/// A piece is a warp's rows of an accumulator, by as many columns as the spare shared memory takes.
const PIECE_ROWS: usize = 16;
const PIECE_COLS: usize = 64;
const LANES_PER_ROW: usize = PIECE_COLS / 4;

/// The warps' trays, one below the other. The padding puts neighbouring rows in different banks.
pub type Trays = SharedTile<[f32; 2], { RowPlanes::TILE }, { PIECE_COLS / 2 + 2 }>;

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
    /// The block's trays.
    pub trays: Trays,
}

impl Output {
    /// Finishes an accumulator of the tile whose first row is `top`, from column `left` on.
    ///
    /// # Safety
    /// For a whole consumer warp. `rows` must cover C, `cols` must reach as far as the accumulator,
    /// and `status` must not be empty.
    #[inline(always)]
    pub unsafe fn finish(self, sums: &Accumulator, top: usize, left: usize) {
        let me = thread::thread_idx_x() as usize;
        for (nth, piece) in
            sums.as_chunks::<{ PIECE_ROWS * PIECE_COLS / 32 }>().0.iter().enumerate()
        {
            let col = left + nth * PIECE_COLS + 4 * (me % LANES_PER_ROW);
            // SAFETY: the caller's promise. Positions lie in this warp's own tray, and it meets
            // between writing the tray, reading it, and writing it again.
            unsafe {
                let cols = core::array::from_fn(|i| Line::new(self.cols.get_unchecked(col + i)));
                for (index, &pair) in piece.as_chunks::<2>().0.iter().enumerate() {
                    let (down, across) = wgmma::position(me, 2 * index);
                    self.trays.set_unchecked(down, across / 2, pair);
                }
                warpgroup::sync_warp();
                self.empty_tray(top, col, &cols);
                warpgroup::sync_warp();
            }
        }
    }

    /// # Safety
    /// As for [`finish`](Self::finish), with the warp's tray full.
    #[inline(always)]
    unsafe fn empty_tray(self, top: usize, col: usize, cols: &[Line; 4]) {
        let me = thread::thread_idx_x() as usize;
        let (first, across) = (me / 32 * PIECE_ROWS, 2 * (me % LANES_PER_ROW));
        let end = self.c.rows().saturating_sub(top).min(first + PIECE_ROWS);
        for down in grid::steps(first + me % 32 / LANES_PER_ROW, end, 32 / LANES_PER_ROW) {
            // SAFETY: the row is inside both the warp's tray and C.
            let (row, [a, b], [c, d]) = unsafe {
                let pair = |across| self.trays.get_unchecked(down, across);
                (Line::new(self.rows.get_unchecked(top + down)), pair(across), pair(across + 1))
            };
            let (mut sums, mut doubtful) = ([a, b, c, d], 0u32);
            for (i, sum) in sums.iter_mut().enumerate() {
                doubtful |= u32::from(scaling::is_doubtful(*sum, row, cols[i])) << i;
                *sum = scaling::unscale(*sum, row, cols[i]);
            }
            self.c.set_run_if_inside(top + down, col, sums);
            while doubtful != 0 {
                // SAFETY: the caller's promise.
                unsafe { self.list_doubt(top + down, col + doubtful.trailing_zeros() as usize) };
                doubtful &= doubtful - 1;
            }
        }
    }

    /// # Safety
    /// `status` must not be empty.
    #[inline(always)]
    unsafe fn list_doubt(self, row: usize, col: usize) {
        let counts = self.status.cast::<u64>();
        // SAFETY: the count lies in the first status, and the slot is checked.
        unsafe {
            core::hint::assert_unchecked(status::DOUBTS < counts.len());
            // Once the list has overflowed the count no longer matters, and atomics are slow.
            if self.c.contains(row, col) && counts.get(status::DOUBTS) as usize <= self.doubts.len()
            {
                let slot = counts.atomic_add(status::DOUBTS, 1) as usize;
                if slot < self.doubts.len() {
                    self.doubts.set_unchecked(slot, [row as u64, col as u64]);
                }
            }
        }
    }
}
