//! Hand a tensor core its operands, and collect its result.
//!
//! One `mma` has a warp compute C (16 x 8) += A (16 x 16) * B (16 x 8). Each operand is cut into
//! squares of 8 x 8, and a lane holds two neighbours of each square: those in row `group`, at
//! columns `pair` and `pair + 1`. B is held transposed, so there `group` is the column.
//!
//! ```text
//! A: 0 2    B: 0    C: acc 0, 1        which register holds which square
//!    1 3       1       acc 2, 3
//! ```
//!
//! A is done. Do B and C likewise, with `get_or_zero` and `set_if_inside` for the edges.
//!
//! Grade it: `warpsmith learn fragments`

use warpsmith_device::F16;
use warpsmith_device::ampere::mma;
use warpsmith_device::math::pack_f16;
use warpsmith_device::prelude::*;

/// A block of one warp for each 16 x 8 tile of C.
pub fn launch(shape: (usize, usize)) -> Launch {
    Launch::per_tile(shape, (mma::M, mma::N), Dim3::x(warp::LANES))
}

/// C = A * B
#[kernel(arch = "sm_80")]
pub fn fragments(a: Matrix<f32>, b: Matrix<f32>, c: MatrixMut<f32>) {
    let (top, left) = (grid::block_row() * mma::M, grid::block_col() * mma::N);
    let lane = warp::lane_id() as usize;
    let (group, pair) = (lane / 4, lane % 4 * 2);
    let mut acc = [0.0; 4];
    for k in grid::steps(0, a.cols(), mma::K) {
        let a_pairs = [(0, 0), (8, 0), (0, 8), (8, 8)].map(|(down, right)| {
            let first = k + right + pair;
            [first, first + 1].map(|col| a.get_or_zero(top + down + group, col))
        });
        let a_fragment = a_pairs.map(pack_f16);
        let b_fragment = todo!("pack this lane's two pairs of B");
        // SAFETY: the block is one whole warp, and all of its lanes take every step of the loop.
        acc = unsafe { mma::multiply::<F16>(a_fragment, b_fragment, acc) };
    }
    todo!("store this lane's four accumulators, where they are inside C");
}
