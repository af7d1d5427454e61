//! Measures each line, and chooses its scale.
//!
//! By Cauchy and Schwarz, a sum is at most the product of its two lines' Euclidean norms. So each line
//! gets the largest power of two that keeps its norm within the root of [`LARGEST_SUM`].
//!
//! ```text
//! block: 16 lines      thread: every 16th value of one
//! ```

use warpsmith_device::math::fma_f64;
use warpsmith_device::prelude::*;
use warpsmith_device::{Batch, Lattice};

use super::layout::Layout;
use super::moduli::LARGEST_SUM;

const LINES: usize = 16;
const BLOCK: Dim3 = Dim3::x((LINES * LINES) as u32);
/// The values that a thread fetches at a time.
const AT_A_TIME: usize = 8;

/// A line's scale, and the sum of its scaled magnitudes. That is infinite for a line that is left to the
/// native kernel.
pub type Scale = [f64; 2];

/// 2 to a power from -1022 to 1023.
#[inline(always)]
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The exponent of the power of two at or below a normal, positive number.
#[inline(always)]
pub fn exponent_of(x: f64) -> i32 {
    (x.to_bits() >> 52) as i32 - 1023
}

/// The launch.
pub fn launch(layout: Layout) -> Launch {
    Launch { grid: Dim3::x((layout.products * layout.lines() / LINES) as u32), block: BLOCK }
}

/// Fills `scales`, and starts the count in `verdicts`.
#[kernel(arch = "sm_90a", block = BLOCK)]
pub fn ozaki_scales(
    a: Batch<f64>,
    b: Batch<f64>,
    layout: Layout,
    scales: VectorMut<Scale>,
    verdicts: VectorMut<u32>,
    #[shared] shares: SharedTile<[f64; 2], LINES, { LINES + 1 }>,
) {
    let (me, first) = (thread::thread_idx_x() as usize, grid::block_col() * LINES);
    if grid::col() == 0 {
        verdicts.set_run_if_inside(0, [0; 4]);
    }
    let lines = layout.lines().max(1);
    let (matrix, top) = layout.find([a, b], first / lines, first % lines);
    // Neighbouring threads read neighbours in memory.
    let (down, across) = matrix.strides();
    let (line, rank) =
        if across <= down { (me / LINES, me % LINES) } else { (me % LINES, me / LINES) };
    let (mut squares, mut magnitudes) = (0.0, 0.0);
    for k in grid::steps(rank, layout.terms, AT_A_TIME * LINES) {
        let cells = Lattice::<1, AT_A_TIME> { corner: (top + line, k), apart: (1, LINES as u16) };
        for &x in &matrix.get_lattice(cells)[0] {
            (squares, magnitudes) = (fma_f64(x, x, squares), magnitudes + x.abs());
        }
    }
    shares.set(line, rank, [squares, magnitudes]);
    thread::sync_threads(); // Nobody reads the shares until all are written.
    if me < LINES {
        let add = |[a, b]: [f64; 2], [x, y]: [f64; 2]| [a + x, b + y];
        scales.set(
            first + me,
            scale((0..LINES).map(|rank| shares.get(me, rank)).fold([0.0; 2], add)),
        );
    }
}

#[inline(always)]
fn scale([squares, magnitudes]: [f64; 2]) -> Scale {
    // Within these, no square that matters underflows, and undoing two scales is exact. NaN is outside.
    if (power_of_two(-900)..power_of_two(900)).contains(&squares) {
        let scale = power_of_two(exponent_of(LARGEST_SUM / squares) >> 1);
        [scale, scale * magnitudes]
    } else if magnitudes == 0.0 {
        [1.0, 0.0]
    } else {
        [0.0, f64::INFINITY]
    }
}
