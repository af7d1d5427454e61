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
use warpsmith_device::pin;
use warpsmith_device::prelude::*;

use crate::matmul::collective::pipeline::Stage;
use crate::matmul::collective::problem::Inputs;
use crate::matmul::collective::tile_scheduler::TileScheduler;
use crate::matmul::split::format::{Bf16x6, Format};
use crate::matmul::split::packed::STEP;

/// The threads of a producer.
pub const THREADS: usize = warpgroup::THREADS as usize;
/// The octets of one piece of a line.
pub const PER_LINE: usize = STEP / 8;
const SIDE: usize = STEP;

/// For each stage and each warp of the producers: whether it met a [large](super::lift) value.
pub type Flags<const STAGES: usize> = SharedTile<u32, STAGES, { 2 * THREADS / 32 }>;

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

    /// The `nth` part of the raw values in a `stage`: so many lines of A, and of B.
    ///
    /// # Safety
    /// The stage must be of this shape, and have that part.
    #[inline(always)]
    pub unsafe fn raw<const OF_A: usize, const OF_B: usize, const LEN: usize>(
        stage: Stage<LEN>,
        nth: usize,
        Inputs { a, b, .. }: Inputs,
    ) -> (Raw<OF_A>, Raw<OF_B>) {
        let at = |first: usize, lines: usize| stage.a + (first + nth * lines * STEP / 4) as u32;
        let (a, b) = (a.get_or_empty(0), b.get_or_empty(0).transposed());
        // SAFETY: the caller's promise.
        unsafe {
            (
                Raw { squares: stage.array.tile_at(at(0, OF_A)), is_k_major: is_k_major(a) },
                Raw {
                    squares: stage.array.tile_at(at(Self::RAW_B, OF_B)),
                    is_k_major: is_k_major(b),
                },
            )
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

/// Whether an operand, whose rows are its `lines`, lies along k.
#[inline(always)]
fn is_k_major(lines: StridedMatrix<f32>) -> bool {
    lines.strides().1 <= lines.strides().0
}

/// Where the steps of a tile come from: the operand from the tile's first line and first k on, turned
/// so that its rows are those of its memory.
#[derive(Clone, Copy)]
pub struct Source {
    rows: StridedMatrix<f32>,
    has_quads: bool,
    /// So many steps have quads, and lie all inside.
    whole_steps: u32,
}

impl Source {
    /// So many (`count`) of some `lines`, from the `first` and from `k` on.
    #[inline(always)]
    pub fn new(lines: StridedMatrix<f32>, (first, count): (usize, usize), k: usize) -> Self {
        let rest = lines.starting_at(first, k);
        let rows = if is_k_major(lines) { rest } else { rest.transposed() };
        let (has_quads, steps) = (rows.has_runs::<4>(), (rest.cols() / STEP) as u32);
        Self {
            rows,
            has_quads,
            whole_steps: if has_quads && rest.rows() >= count { steps } else { 0 },
        }
    }
}

/// One step of so many `LINES`: squares, one below the other.
#[derive(Clone, Copy)]
pub struct Raw<const LINES: usize> {
    squares: SharedTile<f32, LINES, SIDE>,
    is_k_major: bool,
}

impl<const LINES: usize> Raw<LINES> {
    /// Starts this thread's share of the copies of a `step`.
    ///
    /// # Safety
    /// For a producer, which must wait for them. The source must be of the same operand.
    #[inline(always)]
    pub unsafe fn fetch(self, from: Source, step: u32) {
        // Unpinned, each way to fetch would hold addresses of its own in registers.
        let (me, k) = (thread::thread_idx_x(), step as usize * STEP);
        // SAFETY: the caller's promise, and the source knows its steps.
        unsafe {
            if step < from.whole_steps {
                self.fetch_in_runs::<4, true>(me, from.rows, k)
            } else if from.has_quads {
                self.fetch_in_runs::<4, false>(pin(me), from.rows.pinned(), k)
            } else {
                self.fetch_in_runs::<1, false>(pin(me), from.rows.pinned(), k)
            }
        }
    }

    #[inline(always)]
    unsafe fn fetch_in_runs<const RUN: usize, const IS_WHOLE: bool>(
        self,
        me: u32,
        from: StridedMatrix<f32>,
        k: usize,
    ) {
        let (me, per_row) = (me as usize % THREADS, SIDE / RUN);
        let (row, col, apart) = (me / per_row, me % per_row * RUN, THREADS / per_row);
        macro_rules! copy_rows {
            ($rows:expr, from $corner:expr, to $first:expr) => {{
                let to = |nth| {
                    (self.squares, $first + row + nth * apart, swizzled(row + nth * apart, col))
                };
                let (start, runs) =
                    ((from, $corner.0 + row, $corner.1 + col), ($rows / apart, apart));
                // SAFETY: the places are inside the squares, and a swizzle keeps a quad together.
                unsafe {
                    match IS_WHOLE {
                        true => copy::start_runs_unchecked::<_, RUN, _>(to, start, runs),
                        false => copy::start_runs::<_, RUN, _>(to, start, runs),
                    }
                }
            }};
        }
        if self.is_k_major {
            return copy_rows!(LINES, from (0, k), to 0);
        }
        for first in grid::steps(0, LINES, SIDE) {
            copy_rows!(SIDE, from (k, first), to first);
        }
    }

    /// `N` octets, each in so many `PARTS` of `RUN` neighbours along k. `place` gives the line and the
    /// first k of each part.
    ///
    /// # Safety
    /// They must be inside the step, and start on multiples of `RUN`.
    #[inline(always)]
    pub unsafe fn read<const N: usize, const PARTS: usize, const RUN: usize>(
        self,
        place: impl Fn(usize, usize) -> (usize, usize),
    ) -> [[[f32; RUN]; PARTS]; N]
    where
        [f32; RUN]: warpsmith_device::Pod,
    {
        let mut octets = [[[0.0; RUN]; PARTS]; N];
        let runs = octets.as_flattened_mut().iter_mut().enumerate();
        // SAFETY: the caller's promise.
        unsafe {
            if self.is_k_major {
                for (nth, run) in runs {
                    let (line, k) = place(nth / PARTS, nth % PARTS);
                    *run = self.squares.get_run_unchecked(line, swizzled(line, k) / RUN);
                }
            } else {
                for (nth, run) in runs {
                    let (line, k) = place(nth / PARTS, nth % PARTS);
                    let row = |i: usize| line / SIDE * SIDE + k + i;
                    *run = array::from_fn(
                        #[inline(always)]
                        |i| self.squares.get_unchecked(row(i), swizzled(k + i, line % SIDE)),
                    );
                }
            }
        }
        octets
    }
}

/// Where a `row` of a square keeps its value of that `col`. Of eight rows, no two have a quad in the
/// same banks. Nor do four neighbours have a pair of quads there, or four that lie two apart.
#[inline(always)]
fn swizzled(row: usize, col: usize) -> usize {
    col ^ (4 * ((row % 4 * 2) ^ (row / 4 % 2 * 3)))
}
