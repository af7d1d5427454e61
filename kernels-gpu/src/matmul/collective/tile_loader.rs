//! How a team of threads, a block or a warp, starts copying a tile of a matrix to shared memory.

use warpsmith_device::ampere::copy;
use warpsmith_device::prelude::*;
use warpsmith_device::{Lattice, Pod, SharedPlace, pin};

use super::thread_map::{THREADS, my_cells};

/// The threads that share some stages.
#[derive(Clone, Copy)]
pub enum Team {
    /// A block of 256.
    Block,
    /// Each warp by itself.
    Warp,
}

impl Team {
    #[inline(always)]
    fn threads(self) -> usize {
        match self {
            Self::Block => THREADS,
            Self::Warp => warp::LANES as usize,
        }
    }

    /// Waits for the rest of the team.
    #[inline(always)]
    #[track_caller]
    pub fn sync(self) {
        match self {
            Self::Block => thread::sync_threads(),
            Self::Warp => warp::sync_warp(),
        }
    }
}

/// Some cells of a matrix. Those that overhang its edges count as zeros.
#[derive(Clone, Copy)]
pub struct Window<T> {
    of: StridedMatrix<T>,
    /// The (row, column) of the first cell.
    corner: (usize, usize),
    /// The (rows, columns) of cells.
    size: (usize, usize),
    /// The threads that copy it. They must fill whole rows of it.
    team: Team,
    /// Whether it is known not to overhang.
    is_inside: bool,
}

impl<T: Pod> Window<T> {
    /// A window for the whole block to copy.
    #[inline(always)]
    pub fn new(
        of: impl Into<StridedMatrix<T>>,
        corner: (usize, usize),
        size: (usize, usize),
    ) -> Self {
        Self { of: of.into(), corner, size, team: Team::Block, is_inside: false }
    }

    /// The same window, for one warp.
    #[inline(always)]
    pub fn for_warp(self) -> Self {
        Self { team: Team::Warp, ..self }
    }

    /// The same window, whose copies take half the instructions if it `is_inside`.
    ///
    /// # Safety
    /// It must then not overhang.
    #[inline(always)]
    pub unsafe fn inside_if(self, is_inside: bool) -> Self {
        Self { is_inside, ..self }
    }

    /// Starts this thread's share of the copies, `N` neighbours in each. `place` says where the
    /// run at some (row, column) of the window goes.
    ///
    /// # Safety
    /// Unless `N` is 1, the matrix must have such runs, and the corner start one. The places must be in bounds and
    /// aligned to a run, and the thread must wait for the copies before it ends.
    #[inline(always)]
    pub unsafe fn start<const N: usize, P: SharedPlace>(self, place: impl Fn(usize, usize) -> P) {
        let Self { of, corner: (top, left), size: (rows, cols), team, is_inside } = self;
        // The threads stand as in `my_cells`.
        let (me, per_row) = (thread::thread_idx_x() as usize % team.threads(), cols / N);
        let (row, col, apart) = (me / per_row, me % per_row * N, team.threads() / per_row);
        let to = |nth| place(row + nth * apart, col);
        let (first, runs) = ((of, top + row, left + col), (rows / apart, apart));
        // SAFETY: the caller's promise.
        unsafe {
            match is_inside {
                true => copy::start_runs_unchecked::<T, N, _>(to, first, runs),
                false => copy::start_runs::<T, N, _>(to, first, runs),
            }
        }
    }

    /// Like [`start`](Self::start), value by value, for a block's window of 16 columns. Half a warp
    /// takes a row or a part of a column, whichever lies together in memory. That takes no branch:
    /// either way, a thread's values are 16 rows apart.
    ///
    /// # Safety
    /// The places must be in bounds, and the thread must wait for the copies before it ends.
    #[inline(always)]
    pub unsafe fn start_along_memory<P: SharedPlace>(self, place: impl Fn(usize, usize) -> P) {
        let Self { of, corner: (top, left), size: (rows, cols), .. } = self;
        let (me, apart) = (thread::thread_idx_x() as usize % THREADS, THREADS / cols);
        let (down, across) = of.strides();
        let (row, col) =
            if across <= down { (me / cols, me % cols) } else { (me % apart, me / apart) };
        // Unpinned, each place would be worked out before the caller's loop, and hold a register.
        let first = pin(row as u32) as usize;
        let to = |nth| place(first + nth * apart, col);
        // SAFETY: the caller's promise.
        unsafe {
            copy::start_runs::<T, 1, _>(to, (of, top + row, left + col), (rows / apart, apart))
        }
    }

    /// Moves this thread's share of a block's window through its registers, eight values at a time.
    /// `place` is as for [`start`](Self::start).
    #[inline(always)]
    pub fn move_now<const ROWS: usize, const PITCH: usize>(
        self,
        place: impl Fn(usize, usize) -> (SharedTile<T, ROWS, PITCH>, usize, usize),
    ) where
        [T; 8]: Pod,
    {
        let Self { of, corner: (top, left), size: (rows, cols), .. } = self;
        for (row, run) in my_cells(rows, cols / 8) {
            let cells = Lattice::<1, 8, 8> { corner: (top + row, left + 8 * run), apart: (1, 0) };
            let (tile, row, col) = place(row, 8 * run);
            tile.set_run(row, col / 8, of.get_lattice(cells)[0]);
        }
    }
}
