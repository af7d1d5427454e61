//! Split-K's reduction for the general kernels: it adds up the partial results in the order of k, and
//! only then applies the [`Outputs`].

use warpsmith_device::prelude::*;
use warpsmith_device::{Batch, BatchMut, Lattice};

use super::output::{Coefficients, Outputs};

const BLOCK: Dim3 = Dim3::x(128);
/// The slices that a thread fetches at a time.
const AT_A_TIME: usize = 8;
/// Its cells.
const RUN: usize = 4;

/// The launch for `count` results of m x n. Their partial results have fewer than 2^32 cells.
pub fn launch(count: usize, (m, n): (usize, usize)) -> Launch {
    Launch::per_element(count * m * n.div_ceil(RUN), BLOCK)
}

/// `partials` has a row for each slice, with the cells of all results one after another.
#[kernel(block = BLOCK, dependent_launch)]
pub fn reduce_slices(
    partials: StridedMatrix<f32>,
    d: BatchMut<f32>,
    c: Batch<f32>,
    bias: Batch<f32>,
    coefficients: Coefficients,
) {
    let (me, runs, rows) = (thread::index_1d(), d.cols().div_ceil(RUN) as u32, d.rows() as u32);
    let (line, col) = (me / runs.max(1), (me % runs.max(1)) as usize * RUN);
    let mut sums = [0.0; RUN];
    for first in grid::steps(0, partials.rows(), AT_A_TIME) {
        let corner = (first, line as usize * d.cols() + col);
        for terms in partials.get_lattice(Lattice::<AT_A_TIME, RUN, RUN> { corner, apart: (1, 0) })
        {
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
    }
    let (matrix, row) = ((line / rows.max(1)) as usize, (line % rows.max(1)) as usize);
    let cells = Lattice::<1, RUN, RUN> { corner: (row, col), apart: (1, 0) };
    Outputs { d, c, bias, coefficients }.get(matrix).store(cells, [sums]);
}
