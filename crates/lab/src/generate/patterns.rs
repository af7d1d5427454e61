//! The values of one matrix of a [`Kind`](super::Kind), at any size.

use std::f64::consts::TAU;

use Pattern::{Cells, Shares};
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use warpsmith_base::{Matrix, Size};

use super::orthogonal;

/// How a matrix is filled.
#[derive(Clone, Copy)]
pub enum Pattern {
    Cells(fn(&mut Cell) -> f64),
    /// Each row is then divided by its sum.
    Shares(fn(&mut Cell) -> f64),
    /// With those of one orthogonal matrix.
    OrthogonalRows,
    OrthogonalColumns,
}

/// A cell that is to be filled.
pub struct Cell {
    row: usize,
    col: usize,
    size: Size,
    rng: Rng,
    /// The same for A and B.
    seed: u64,
}

pub const GAUSSIAN: Pattern = Cells(Cell::z);
pub const POSITIVE: Pattern = Cells(|cell| cell.rng.random());
pub const INTEGERS: Pattern = Cells(|cell| cell.rng.random_range(-50..=50).into());
pub const RELU: Pattern = Cells(|cell| cell.z().max(0.0));
/// In the usual form with tanh, written as a sigmoid so that the small values keep their digits.
pub const GELU: Pattern = Cells(|cell| {
    let x = 3.0 * cell.z();
    x / (1.0 + (-1.595_769 * (x + 0.044_715 * x.powi(3))).exp())
});
pub const SOFTMAX: Pattern = Shares(|cell| (3.0 * cell.z()).exp());
pub const SHARP_SOFTMAX: Pattern = Shares(|cell| (10.0 * cell.z()).exp());
pub const CAUSAL: Pattern = Shares(|cell| (3.0 * cell.z()).exp() * f64::from(cell.col <= cell.row));
/// Of Gaussian points in space, with a length scale of 0.5.
pub const KERNEL: Pattern = Cells(|cell| {
    let (mut from, mut to) = (cell.rng_of(cell.row), cell.rng_of(cell.col));
    let along_an_axis = |_| (gaussian(&mut from) - gaussian(&mut to)).powi(2);
    (-2.0 * (0..3).map(along_an_axis).sum::<f64>()).exp()
});
pub const SCALED_COLUMNS: Pattern = Cells(|cell| cell.z() * cell.scale_of(cell.col, 3.0));
pub const OUTLIERS: Pattern = Cells(|cell| cell.z() * if cell.one_in(1000) { 1e4 } else { 1.0 });

pub const TRIANGULAR: Pattern = Cells(|cell| cell.z_if(cell.col <= cell.row));
pub const BANDED: Pattern = Cells(|cell| cell.z_if(cell.col.abs_diff(cell.row) <= 100));
/// A column is a token. Gradients differ from token to token, and are zero for the padding.
pub const PADDED: Pattern = Cells(|cell| {
    let length = cell.rng_of(!(cell.col / 128)).random_range(8..=128);
    cell.z_if(cell.col % 128 < length) * cell.scale_of(cell.col, 2.0)
});
pub const SPARSE: Pattern = Cells(|cell| if cell.one_in(100) { cell.z() } else { 0.0 });
pub const CHECKERBOARD: Pattern = Cells(|cell| cell.z_if((cell.row + cell.col) % 2 == 0));
pub const WITH_NAN: Pattern = Cells(|cell| if cell.is_one_of(5) { f64::NAN } else { cell.z() });
pub const WITH_INFINITY: Pattern =
    Cells(|cell| cell.z() * if cell.is_one_of(5) { f64::INFINITY } else { 1.0 });

pub const LOGNORMAL: Pattern = Cells(|cell| (5.0 * cell.z()).exp());
pub const RESCALED_COLUMNS: Pattern = Cells(|cell| cell.z() * cell.scale_of(cell.col, 6.0));
pub const RESCALED_ROWS: Pattern = Cells(|cell| cell.z() / cell.scale_of(cell.row, 6.0));
pub const DECAYING: Pattern = Cells(|cell| (cell.row.abs_diff(cell.col) as f64 / -20.0).exp());
/// The second derivative on a ring of points.
pub const STENCIL: Pattern = Cells(|cell| {
    let points = cell.size.cols;
    let is_at = |offset: usize| f64::from((cell.row + offset) % points == cell.col);
    is_at(points - 1) - 2.0 * is_at(0) + is_at(1)
});
/// Each column is two to ten periods of a sine, around 3.
pub const WAVES: Pattern = Cells(|cell| {
    let mut rng = cell.rng_of(cell.col);
    let (periods, phase): (f64, f64) = (rng.random_range(2..=10).into(), rng.random());
    3.0 + (TAU * (phase + periods * cell.row as f64 / cell.size.rows as f64)).sin()
});

pub const HUGE: Pattern = Cells(|cell| 1e18 * cell.z());
/// The first two values of a row make the others underflow. That matters only where they meet a
/// gap. Where their terms nearly cancel, the guard has to look into the cell.
pub const SPIKES: Pattern = Cells(|cell| if cell.col < 2 { 2f64.powi(44) } else { cell.z() });
pub const OPPOSED: Pattern = Cells(|cell| cell.opposed_if(true, 3));
/// With many more columns that cancel, the probes would choose bf16 at once, which is faster.
pub const THREE_GAPS: Pattern = Cells(|cell| cell.opposed_if(cell.col % 2 == 0, 3));
pub const FIVE_GAPS: Pattern = Cells(|cell| cell.opposed_if(cell.col % 2 == 0, 5));

fn gaussian(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

impl Cell {
    fn z(&mut self) -> f64 {
        gaussian(&mut self.rng)
    }

    fn z_if(&mut self, is_there: bool) -> f64 {
        if is_there { self.z() } else { 0.0 }
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.random_ratio(1, count)
    }

    /// Whether it is one of so many cells that are spread over the matrix.
    fn is_one_of(&self, count: usize) -> bool {
        let Size { rows, cols } = self.size;
        let at = |nth: usize, side: usize| (2 * nth + 1) * side / (2 * count);
        (0..count).any(|nth| (self.row, self.col) == (at(nth, rows), at(2 * nth % count, cols)))
    }

    /// Gaussian, but for two rows that end in so many `gaps` of zeros, and here nearly cancel or not.
    fn opposed_if(&mut self, cancels: bool, gaps: usize) -> f64 {
        match [1.0, if cancels { 2f64.powi(-13) - 1.0 } else { 0.7 }].get(self.row) {
            Some(value) => value * f64::from(self.col + gaps < self.size.cols),
            None => self.z(),
        }
    }

    /// Random numbers that belong to an index, whichever cell asks.
    fn rng_of(&self, index: usize) -> Rng {
        Rng::seed_from_u64(self.seed ^ (index as u64).wrapping_mul(0xd1b5_4a32_d192_ed03))
    }

    /// The scale of an index, at most so many `decades` from 1.
    fn scale_of(&self, index: usize, decades: f64) -> f64 {
        10f64.powf(self.rng_of(index).random_range(-decades..decades))
    }
}

impl Pattern {
    /// `shared` seeds what A and B have in common, and `own` the rest.
    pub fn fill(self, matrix: &mut Matrix, shared: u64, own: u64) {
        let size = matrix.size();
        let (Cells(value) | Shares(value)) = self else {
            return orthogonal::fill(matrix, shared, matches!(self, Self::OrthogonalColumns));
        };
        matrix.values_mut().par_chunks_mut(size.cols.max(1)).enumerate().for_each(
            |(row, values)| {
                let mut cell = Cell { row, col: 0, size, rng: Rng::seed_from_u64(own), seed: own };
                (cell.rng, cell.seed) = (cell.rng_of(row), shared);
                for (col, to) in values.iter_mut().enumerate() {
                    cell.col = col;
                    *to = value(&mut cell) as f32;
                }
                if let Shares(_) = self {
                    let sum: f64 = values.iter().copied().map(f64::from).sum();
                    values.iter_mut().for_each(|value| *value = (f64::from(*value) / sum) as f32);
                }
            },
        );
    }
}
