//! Writes the planes: for each value, its remainders and its magnitude, a byte each.
//!
//! ```text
//! warp: 8 lines by 64 k, which is whole sectors in either layout      thread: 16 k of one line
//! ```

use core::array;

use warpsmith_device::prelude::*;
use warpsmith_device::{Batch, Lattice};

use super::layout::{BYTES, Bytes, Layout, MAGNITUDES, STEP};
use super::moduli::{LARGEST_SUM, MODULI, Whole};
use super::scales::{Scale, exponent_of};
use super::verdicts::{RULED_OUT, is_hopeless};

/// A block takes one step of so many lines.
const LINES: usize = 32;
const BLOCK: Dim3 = Dim3::x((LINES * STEP / BYTES) as u32);

/// The magnitudes count scaled values in units of 2 to this power. A typical one is then 16 to 64.
#[inline(always)]
pub fn unit_of_magnitudes(layout: Layout) -> i32 {
    exponent_of(LARGEST_SUM) / 2 - 5 - layout.terms.max(1).ilog2() as i32 / 2
}

/// The launch.
pub fn launch(layout: Layout) -> Launch {
    Launch::per_tile((layout.products * layout.lines(), layout.terms), (LINES, STEP), BLOCK)
}

/// Fills `planes`.
#[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 2)]
pub fn ozaki_residues(
    a: Batch<f64>,
    b: Batch<f64>,
    layout: Layout,
    scales: Vector<Scale>,
    verdicts: Vector<u32>,
    planes: MatrixMut<Bytes>,
) {
    let (warp, lane) = (thread::thread_idx_x() as usize / 32, warp::lane_id() as usize);
    let nth = grid::block_row() * LINES + warp / 2 * 8 + lane / 4;
    let run = grid::block_col() * (STEP / BYTES) + warp % 2 * 4 + lane % 4;
    if nth >= scales.len() || is_hopeless(layout, verdicts.get(RULED_OUT)) {
        return;
    }
    let (product, line) = (nth / layout.lines().max(1), nth % layout.lines().max(1));
    let (matrix, row) = layout.find([a, b], product, line);
    let [values] =
        matrix.get_lattice(Lattice::<1, BYTES, 2> { corner: (row, run * BYTES), apart: (1, 2) });
    let [scale, _] = scales.get(nth);
    let store = |plane, bytes: [i8; BYTES]| {
        let word = |i: usize| u32::from_le_bytes(array::from_fn(|j| bytes[4 * i + j] as u8));
        planes.set(layout.row(product, plane, line), run, array::from_fn(word));
    };

    let wholes: [Whole; BYTES] = array::from_fn(|k| Whole::nearest(values[k] * scale));
    store(MAGNITUDES, array::from_fn(|k| wholes[k].magnitude(unit_of_magnitudes(layout))));
    for (plane, &modulus) in MODULI.iter().enumerate() {
        store(plane, array::from_fn(|k| wholes[k].remainder(modulus)));
    }
}
