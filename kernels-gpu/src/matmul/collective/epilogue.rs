//! The epilogue of `wgmma`: it stores a tile bit by bit, while the tensor cores work on the next.
//!
//! Rounded to 16 bits, a thread's accumulators take half the registers, and there is room for that
//! beside those of the next tile. So the tensor cores wait only for the rounding.
//!
//! They leave a thread with pairs of cells, strewn over many rows. Stored from there, a warp would
//! write 16 bytes to each of 8 rows. So the warp first writes a *subtile* to a *staging tile* in
//! shared memory, and reads it back row by row, eight neighbours to a thread.

use core::array;

use warpsmith_device::Half;
use warpsmith_device::hopper::wgmma;
use warpsmith_device::prelude::*;

use super::tile_shape::{BM, BN};

/// A subtile is a warp's rows of the tile, by 128 bytes.
const SUBTILE_ROWS: usize = 16;
const SUBTILE_COLS: usize = 64;
const SUBTILES: usize = BN / SUBTILE_COLS;
const PAIRS_PER_THREAD: usize = SUBTILE_ROWS * SUBTILE_COLS / 2 / 32;
const LANES_PER_ROW: usize = SUBTILE_COLS / 8;

/// The warps' staging tiles, one below the other, as pairs. The padding staggers their banks.
pub type Staging = SharedTile<u32, BM, { SUBTILE_COLS / 2 + 4 }>;

type Subtile = [u32; PAIRS_PER_THREAD];

/// A thread's part of the last tile, as far as it is not yet in C.
pub struct Epilogue<T> {
    c: MatrixMut<T>,
    staging: Staging,
    /// The next subtile is staged, and the last of these wait behind it.
    waiting: [Subtile; SUBTILES - 1],
    left_to_store: u32,
    /// The tile's first row, and the next subtile's first column.
    corner: (usize, usize),
}

impl<T: Half> Epilogue<T> {
    /// An empty one.
    #[inline(always)]
    pub fn new(c: MatrixMut<T>, staging: Staging) -> Self {
        Self { c, staging, waiting: [[0; _]; _], left_to_store: 0, corner: (0, 0) }
    }

    /// Takes this thread's accumulators of the tile whose first cell is `corner`.
    ///
    /// # Safety
    /// For a whole consumer warp, when all of the last tile has been stored.
    #[inline(always)]
    pub unsafe fn begin(
        &mut self,
        acc: &[f32; 2 * SUBTILES * PAIRS_PER_THREAD],
        corner: (usize, usize),
    ) {
        let pairs = acc.as_chunks::<2>().0;
        let subtile = |nth: usize| array::from_fn(|i| T::pack(pairs[nth * PAIRS_PER_THREAD + i]));
        // SAFETY: the caller's promise.
        unsafe { self.stage(&subtile(0)) };
        self.waiting = array::from_fn(|nth| subtile(nth + 1));
        (self.left_to_store, self.corner) = (SUBTILES as u32, corner);
    }

    /// Stores all that is left.
    ///
    /// # Safety
    /// For a whole consumer warp.
    #[inline(always)]
    pub unsafe fn flush(&mut self) {
        while self.left_to_store > 0 {
            // SAFETY: the caller's promise.
            unsafe { self.store_subtile() };
        }
    }

    /// Stores one subtile, if any is left.
    ///
    /// # Safety
    /// For a whole consumer warp.
    #[inline(always)]
    pub unsafe fn store_subtile(&mut self) {
        if self.left_to_store == 0 {
            return;
        }
        let (me, (top, left)) = (thread::thread_idx_x() as usize, self.corner);
        let (first, octet) = (me / 32 * SUBTILE_ROWS, me % LANES_PER_ROW);
        let end = self.c.rows().saturating_sub(top).min(first + SUBTILE_ROWS);
        // SAFETY: the rows lie in this warp's own staging tile, and it meets between writing that,
        // reading it, and writing it again.
        unsafe {
            warp::sync_warp();
            for down in grid::steps(first + me % 32 / LANES_PER_ROW, end, 32 / LANES_PER_ROW) {
                let run = T::octet(self.staging.get_run_unchecked(down, octet));
                self.c.set_run_if_inside(top + down, left + 8 * octet, run);
            }
            warp::sync_warp();
            (self.left_to_store, self.corner.1) = (self.left_to_store - 1, left + SUBTILE_COLS);
            // Registers cannot be indexed at run time, so each subtile has a branch of its own.
            for (nth, subtile) in self.waiting.iter().enumerate() {
                if self.left_to_store as usize == self.waiting.len() - nth {
                    self.stage(subtile);
                }
            }
        }
    }

    /// # Safety
    /// For a consumer, whose warp has done with what it had staged.
    #[inline(always)]
    unsafe fn stage(&self, subtile: &Subtile) {
        let (row, col) = wgmma::position(thread::thread_idx_x() as usize, 0);
        for (index, &pair) in subtile.iter().enumerate() {
            let (down, across) = wgmma::position(0, 2 * index);
            // SAFETY: a consumer's positions lie in its warp's staging tile.
            unsafe { self.staging.set_unchecked(row + down, col / 2 + across / 2, pair) };
        }
    }
}
