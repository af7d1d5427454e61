//! What a stage holds: 32 k of A and of B as they were given, and then the pieces of B.
//!
//! The raw values lie in *squares* of 32 lines by 32 k, whose rows are 128 bytes of the operand's
//! memory. So a row is a line if the operand lies along k (it is *K-major*), and else it is one k. The
//! copies are the same either way, and it is the readers that turn the corner.
//!
//! The quads of a row are *swizzled*: each row has them in another order, so that neither way of
//! reading finds two values in one bank.

use core::array;

use warpsmith_device::ampere::copy;
use warpsmith_device::hopper::warpgroup;
use warpsmith_device::hopper::wgmma::{Octet, Operand};
use warpsmith_device::prelude::*;

use crate::matmul::collective::pipeline::Stage;
use crate::matmul::collective::problem::Inputs;
use crate::matmul::collective::tile_scheduler::TileScheduler;
use crate::matmul::split::format::{Bf16x6, Format};
use crate::matmul::split::packed::STEP;

/// The threads of the producer.
pub const THREADS: usize = warpgroup::THREADS as usize;
/// The octets of one piece of a line.
pub const PER_LINE: usize = STEP / 8;
const SIDE: usize = STEP;

/// For each stage and each warp of the producer: whether it met a [large](super::lift) value.
pub type Flags<const STAGES: usize> = SharedTile<u32, STAGES, { THREADS / 32 }>;

/// B's pieces, laid out as a [packed](crate::matmul::split::packed) slab.
pub type Pieces<const COLS: usize> = SharedTile<Octet, { Bf16x6::PIECES * PER_LINE }, COLS>;

/// The stages of a tile of `ROWS` x `COLS`.
pub struct Shape<const ROWS: usize, const COLS: usize>;

impl<const ROWS: usize, const COLS: usize> Shape<ROWS, COLS> {
    const RAW_B: usize = ROWS * STEP / 4;
    const PIECES: usize = Self::RAW_B + COLS * STEP / 4;
    /// The size of one.
    pub const OCTETS: usize = Self::PIECES + Bf16x6::PIECES * PER_LINE * COLS;

    /// The tiles of all products.
    #[inline(always)]
    pub fn tiles(inputs: Inputs) -> TileScheduler {
        TileScheduler::of_products(
            inputs.count(),
            (inputs.a.rows(), inputs.b.cols()),
            (ROWS, COLS),
            1,
        )
    }

    /// The raw values of A and of B in a `stage`.
    ///
    /// # Safety
    /// The stage must be of this shape.
    #[inline(always)]
    pub unsafe fn raw<const LEN: usize>(
        stage: Stage<LEN>,
        Inputs { a, b, .. }: Inputs,
    ) -> (Raw<ROWS>, Raw<COLS>) {
        let (a, b) = (a.get_or_empty(0), b.get_or_empty(0).transposed());
        // SAFETY: the caller's promise.
        unsafe {
            let of_b = stage.array.tile_at(stage.a + Self::RAW_B as u32);
            (Raw::new(stage.array.tile_at(stage.a), a), Raw::new(of_b, b))
        }
    }

    /// Its pieces, to write.
    ///
    /// # Safety
    /// As for [`raw`](Self::raw).
    #[inline(always)]
    pub unsafe fn pieces<const LEN: usize>(stage: Stage<LEN>) -> Pieces<COLS> {
        // SAFETY: the caller's promise.
        unsafe { stage.array.tile_at(stage.a + Self::PIECES as u32) }
    }

    /// One of its pieces, to multiply.
    #[inline(always)]
    pub fn piece<const LEN: usize>(stage: Stage<LEN>, piece: usize) -> Operand {
        Operand::new(stage.array, stage.a, COLS as u32)
            .offset((Self::PIECES + piece * PER_LINE * COLS) as u32)
    }
}

/// One step of so many `LINES`: squares, one below the other.
#[derive(Clone, Copy)]
pub struct Raw<const LINES: usize> {
    squares: SharedTile<f32, LINES, SIDE>,
    is_k_major: bool,
}

impl<const LINES: usize> Raw<LINES> {
    /// For an operand whose rows are lines, `like` this one.
    #[inline(always)]
    fn new(squares: SharedTile<f32, LINES, SIDE>, like: StridedMatrix<f32>) -> Self {
        Self { squares, is_k_major: like.strides().1 <= like.strides().0 }
    }

    /// Starts this thread's share of the copies, from the line `first` and from `k` on.
    ///
    /// # Safety
    /// For the producer, which must wait for them. `first` and `k` must be multiples of 4.
    #[inline(always)]
    pub unsafe fn fetch(self, lines: StridedMatrix<f32>, first: usize, k: usize) {
        let (from, corner) =
            if self.is_k_major { (lines, (first, k)) } else { (lines.transposed(), (k, first)) };
        // SAFETY: the caller's promise.
        unsafe {
            if from.has_runs::<4>() {
                self.fetch_in_runs::<4>(from, corner)
            } else {
                self.fetch_in_runs::<1>(from, corner)
            }
        }
    }

    #[inline(always)]
    unsafe fn fetch_in_runs<const RUN: usize>(
        self,
        from: StridedMatrix<f32>,
        (top, left): (usize, usize),
    ) {
        let (me, per_row) = (thread::thread_idx_x() as usize % THREADS, SIDE / RUN);
        let (row, col, apart) = (me / per_row, me % per_row * RUN, THREADS / per_row);
        let to = |row: usize| (self.squares, row, swizzled(row, col));
        let start = (from, top + row, left + col);
        // SAFETY: the places are inside the squares, and a swizzle keeps a quad together.
        unsafe {
            if self.is_k_major {
                return copy::start_runs::<_, RUN, _>(
                    |nth| to(row + nth * apart),
                    start,
                    (LINES / apart, apart),
                );
            }
            for first in grid::steps(0, LINES, SIDE) {
                let start = (from, start.1, start.2 + first);
                copy::start_runs::<_, RUN, _>(
                    |nth| to(first + row + nth * apart),
                    start,
                    (SIDE / apart, apart),
                );
            }
        }
    }

    /// `N` runs of `RUN` neighbours along k. `place` gives the line and the first k of each.
    ///
    /// # Safety
    /// They must be inside the step, and start on multiples of `RUN`.
    #[inline(always)]
    pub unsafe fn read<const N: usize, const RUN: usize>(
        self,
        place: impl Fn(usize) -> (usize, usize),
    ) -> [[f32; RUN]; N]
    where
        [f32; RUN]: warpsmith_device::Pod,
    {
        let mut runs = [[0.0; RUN]; N];
        // SAFETY: the caller's promise.
        unsafe {
            if self.is_k_major {
                for (nth, run) in runs.iter_mut().enumerate() {
                    let (line, k) = place(nth);
                    *run = self.squares.get_run_unchecked(line, swizzled(line, k) / RUN);
                }
            } else {
                for (nth, run) in runs.iter_mut().enumerate() {
                    let (line, k) = place(nth);
                    let row = |i: usize| line / SIDE * SIDE + k + i;
                    *run = array::from_fn(
                        #[inline(always)]
                        |i| self.squares.get_unchecked(row(i), swizzled(k + i, line % SIDE)),
                    );
                }
            }
        }
        runs
    }
}

/// Where a `row` of a square keeps its value of that `col`. Of eight rows, no two have a quad in the
/// same banks. Nor do four neighbours have a pair of quads there, or four that lie two apart.
#[inline(always)]
fn swizzled(row: usize, col: usize) -> usize {
    col ^ (4 * ((row % 4 * 2) ^ (row / 4 % 2 * 3)))
}
