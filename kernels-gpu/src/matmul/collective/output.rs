//! The end of a general product: D = alpha * sums + beta * C + bias, in any layouts. CUTLASS calls
//! it a *linear combination*.

use core::array;

use warpsmith_device::prelude::*;
use warpsmith_device::{Batch, BatchMut, Lattice, Pod, Readable, StridedView};

/// The scalars of a linear combination.
#[derive(Clone, Copy, Param)]
#[repr(C)]
pub struct Coefficients {
    alpha: f32,
    /// Its reciprocal. A division would be a call, which a kernel that moves registers must not have.
    per_alpha: f32,
    beta: f32,
    is_in_place: bool,
}

impl Coefficients {
    /// Those that leave the sums as they are.
    pub const PLAIN: Self = Self::new(1.0, 0.0, false);

    /// C is not read if `beta` is zero, and is D itself if the product `is_in_place`.
    pub const fn new(alpha: f32, beta: f32, is_in_place: bool) -> Self {
        Self { alpha, per_alpha: (1.0 / alpha).clamp(f32::MIN, f32::MAX), beta, is_in_place }
    }
}

/// Where the products of a batch go.
#[derive(Clone, Copy)]
pub struct Outputs {
    /// The results.
    pub d: BatchMut<f32>,
    /// Empty, unless it is read.
    pub c: Batch<f32>,
    /// Empty if there is none. A row or a column has a stride of 0.
    pub bias: Batch<f32>,
    /// What the sums and C are multiplied by.
    pub coefficients: Coefficients,
}

impl Outputs {
    /// That of the `nth` product.
    #[inline(always)]
    pub fn get(self, nth: usize) -> Output {
        let Coefficients { alpha, per_alpha, beta, is_in_place } = self.coefficients;
        // Unpinned, all that follows from the layouts would be held through the mainloop.
        let (d, c) = (self.d.pinned().get_or_empty(nth), self.c.pinned().get_or_empty(nth));
        let c = if is_in_place { d.readable() } else { c.readable() };
        Output { d, c, bias: self.bias.pinned().get_or_empty(nth), alpha, per_alpha, beta }
    }
}

/// Where one product goes.
#[derive(Clone, Copy)]
pub struct Output {
    /// The result.
    pub d: StridedMatrixMut<f32>,
    /// What beta multiplies.
    pub c: StridedView<f32, Readable>,
    bias: StridedMatrix<f32>,
    alpha: f32,
    per_alpha: f32,
    beta: f32,
}

type Cells<const ROWS: usize, const COLS: usize> = [[f32; COLS]; ROWS];

impl Output {
    /// Whether D is just the sums.
    #[inline(always)]
    pub fn is_plain(self) -> bool {
        (self.alpha == 1.0) & (self.beta == 0.0) & (self.bias.cols() == 0)
    }

    /// Stores what the `sums` of a `lattice` give, as far as that is inside D.
    #[inline(always)]
    #[track_caller]
    pub fn store<const ROWS: usize, const COLS: usize, const RUN: usize>(
        self,
        lattice: Lattice<ROWS, COLS, RUN>,
        sums: Cells<ROWS, COLS>,
    ) where
        [f32; RUN]: Pod,
    {
        self.d.set_lattice(
            lattice,
            &self.combine(
                lattice,
                sums,
                #[inline(always)]
                |_| (),
            ),
        );
    }

    /// What D gets for the `sums` of a `lattice`. If C is read, `keep` is shown its cells.
    #[inline(always)]
    #[track_caller]
    pub fn combine<const ROWS: usize, const COLS: usize, const RUN: usize>(
        self,
        lattice: Lattice<ROWS, COLS, RUN>,
        mut cells: Cells<ROWS, COLS>,
        keep: impl FnOnce(&Cells<ROWS, COLS>),
    ) -> Cells<ROWS, COLS>
    where
        [f32; RUN]: Pod,
    {
        if self.is_plain() {
            return cells;
        }
        if self.beta == 0.0 {
            cells = each_cell(|i, j| self.alpha * cells[i][j]);
        } else {
            let c = self.c.get_lattice(lattice);
            keep(&c);
            cells = each_cell(|i, j| fma(self.alpha, cells[i][j], self.beta * c[i][j]));
        }
        if self.bias.cols() > 0 {
            let bias = self.bias.get_lattice(lattice);
            cells = each_cell(|i, j| cells[i][j] + bias[i][j]);
        }
        cells
    }

    /// The sums that gave the `stored` cells of a `lattice`, as far as rounding has left any of them.
    /// C must still be as it was.
    #[inline(always)]
    #[track_caller]
    pub fn sums_behind<const ROWS: usize>(
        self,
        lattice: Lattice<ROWS, 1>,
        stored: Cells<ROWS, 1>,
    ) -> Cells<ROWS, 1> {
        let addends = Self { alpha: 0.0, ..self }.combine(lattice, [[0.0]; ROWS], |_| ());
        each_cell(|i, j| self.in_units_of_sums(stored[i][j] - addends[i][j]))
    }

    /// The change in a sum that would change D by so much.
    #[inline(always)]
    pub fn in_units_of_sums(self, change: f32) -> f32 {
        change * self.per_alpha
    }
}

/// The cells that a function of their row and column gives.
#[inline(always)]
pub(crate) fn each_cell<const ROWS: usize, const COLS: usize>(
    cell: impl Fn(usize, usize) -> f32,
) -> Cells<ROWS, COLS> {
    array::from_fn(
        #[inline(always)]
        |i| array::from_fn(|j| cell(i, j)),
    )
}
