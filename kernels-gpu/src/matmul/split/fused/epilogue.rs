//! How a warp stores its 16 rows of a tile.
//!
//! The tensor cores leave four neighbouring lanes with eight neighbouring cells of a row, in pairs. If
//! those are aligned, they are one sector of memory, and go there as they are. If not, each cell takes a
//! store of its own, and a warp's store would touch 16 sectors. The stages leave no shared memory to
//! stage it in, so the lanes trade cells by shuffles, until each has a column.

use core::array;

use warpsmith_device::Lattice;
use warpsmith_device::prelude::*;

use crate::matmul::collective::output::{Output, each_cell};

/// The cells of each of its two rows that a thread stores at a time.
const AT_A_TIME: usize = 16;
/// The lanes that share a row.
const QUAD: usize = 4;
/// So a warp has this many rows at once.
const ROWS: usize = warp::LANES as usize / QUAD;

/// Stores a thread's `sums`, the first of which is at (`top`, `left`). For a whole warp.
#[inline(always)]
pub fn store<const ACROSS: usize>(
    sums: &[[f32; ACROSS]; 2],
    output: Output,
    (top, left): (usize, usize),
) {
    let is_ragged = output.d.strides().1 == 1 && !output.d.has_runs::<2>();
    // The vote shows ptxas that the lanes agree.
    if !warp::vote_any(is_ragged) {
        for first in grid::steps(0, ACROSS, AT_A_TIME) {
            let cells =
                Lattice::<2, AT_A_TIME, 2> { corner: (top, left + QUAD * first), apart: (8, 8) };
            output.store(cells, each_cell(|i, j| sums[i][first + j]));
        }
        return;
    }
    let row = warp::lane_id() as usize / QUAD;
    for first in grid::steps(0, ACROSS, ROWS) {
        let halves: [_; 2] = array::from_fn(
            #[inline(always)]
            |i| transposed(array::from_fn(|j| sums[i][first + j]), row),
        );
        let corner = (top - row, left + QUAD * first + row / 2 * 8 + row % 2);
        let cells = Lattice::<{ 2 * ROWS }, 1> { corner, apart: (1, 1) };
        output.store(cells, each_cell(|i, _| halves[i / ROWS][i % ROWS]));
    }
}

/// Eight lanes, a quad apart, each have a `row` of 8 x 8 cells. Each gets that column of them.
///
/// A round swaps one bit of the row with the same bit of the column.
#[inline(always)]
fn transposed(mut cells: [f32; ROWS], row: usize) -> [f32; ROWS] {
    for bit in [1, 2, 4] {
        for low in 0..ROWS {
            if low & bit == 0 {
                let (is_low, pair) = (row & bit == 0, [cells[low], cells[low | bit]]);
                let given = if is_low { pair[1] } else { pair[0] };
                let taken = warp::shuffle_xor(given, (bit * QUAD) as u32);
                [cells[low], cells[low | bit]] =
                    if is_low { [pair[0], taken] } else { [taken, pair[1]] };
            }
        }
    }
    cells
}
