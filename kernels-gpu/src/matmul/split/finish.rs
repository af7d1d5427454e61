//! From a warp's sums to C: undo the scaling, store, and list the cells in doubt.
//!
//! The tensor cores leave a thread with pairs of sums, strewn over many rows. Stored from there, a
//! warp would write 32 bytes to each of 8 rows. So the warp first lays a *piece* of its sums out on
//! a tray in shared memory, and picks them up again row by row, four neighbours to a thread.

use core::array;

use warpsmith_device::hopper::wgmma;
use warpsmith_device::prelude::*;

use super::planes::{ColPlanes, RowPlanes};
use super::scaling::{self, Line, LineStats};
use super::status::{self, Doubt, Status};
use super::sums::Totals;

/// A piece is a warp's rows of the tile, by as many columns as the spare shared memory takes.
const PIECE_ROWS: usize = 16;
const PIECE_COLS: usize = 64;
const PIECES: usize = ColPlanes::TILE / PIECE_COLS;
const LANES_PER_ROW: usize = PIECE_COLS / 4;

/// The warps' trays, one below the other, as pairs of sums. The padding staggers the rows over the
/// banks, and has room for each row's statistics.
pub type Trays = SharedTile<[u32; 2], { RowPlanes::TILE }, { PIECE_COLS / 2 + 2 }>;
const STATS_IN_TRAY: usize = PIECE_COLS / 2;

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
    /// Finishes a warp's share of the tile whose first cell is (`top`, `left`).
    ///
    /// # Safety
    /// For a whole consumer warp. `rows` must cover C, `cols` must reach as far as the tile, and
    /// `status` must not be empty.
    #[inline(always)]
    pub unsafe fn finish(self, totals: &Totals, top: usize, left: usize) {
        let me = thread::thread_idx_x() as usize;
        let my_col = |piece| left + piece * PIECE_COLS + 4 * (me % LANES_PER_ROW);
        let pieces = totals.as_flattened().as_chunks::<{ PIECE_ROWS * PIECE_COLS / 32 }>().0;
        // SAFETY: the caller's promise. Positions lie in this warp's own tray, and it meets between
        // writing the tray, reading it, and writing it again.
        unsafe {
            // All statistics are fetched now: later, each load would queue behind the stores.
            let cols: [[LineStats; 4]; PIECES] =
                array::from_fn(|nth| array::from_fn(|i| self.cols.get_unchecked(my_col(nth) + i)));
            let down = me / 32 * PIECE_ROWS + me % 32;
            if me % 32 < PIECE_ROWS && top + down < self.c.rows() {
                self.trays.set_unchecked(down, STATS_IN_TRAY, self.rows.get_unchecked(top + down));
            }
            for (nth, piece) in pieces.iter().enumerate() {
                for (index, &[a, b]) in piece.as_chunks::<2>().0.iter().enumerate() {
                    let (down, across) = wgmma::position(me, 2 * index);
                    self.trays.set_unchecked(down, across / 2, [a.to_bits(), b.to_bits()]);
                }
                warp::sync_warp();
                self.empty_tray(top, my_col(nth), &array::from_fn(|i| Line::new(cols[nth][i])));
                warp::sync_warp();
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
                (Line::new(pair(STATS_IN_TRAY)), pair(across), pair(across + 1))
            };
            let (mut sums, mut doubtful) = ([a, b, c, d].map(f32::from_bits), 0u32);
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
            if self.c.contains(row, col)
                && counts.atomic_get(status::DOUBTS) as usize <= self.doubts.len()
            {
                let slot = counts.atomic_add(status::DOUBTS, 1) as usize;
                if slot < self.doubts.len() {
                    self.doubts.set_unchecked(slot, [row as u64, col as u64]);
                }
            }
        }
    }
}
