//! to = alpha * from + beta * to, where each side may have any strides and any type.
//!
//! The other kernels take dense row-major matrices, and so stay simple. This one gives the library
//! the rest of BLAS: it packs a transposed or strided input before them, and blends their result
//! into C after them. It is `transpose-padded`, with the direction of each side chosen at run time.
//!
//! ```text
//! block: a 64 x 64 tile      thread: 8 cells of it, along whichever axis lies together in memory
//! ```

use core::array;

use warpsmith_device::math::{pack_f16, unpack_f16};
use warpsmith_device::prelude::*;
use warpsmith_device::{Access, VectorView};

pub use crate::transpose::tiled::TILING;
use crate::transpose::tiled::{ROWS, TILE};

/// The type of a matrix's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Two words of 16 bits.
    F32,
    /// One.
    F16,
    /// One.
    Bf16,
}

/// Where the cells of a matrix lie in a vector. All is counted in elements.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The index of the first cell.
    pub start: usize,
    /// The steps to the next row, and to the next column.
    pub strides: [usize; 2],
    /// Its type.
    pub format: Format,
}

impl Layout {
    /// Its form as an argument, which is a part of the kernel's released signature.
    pub fn to_words(self) -> [usize; 4] {
        [self.start, self.strides[0], self.strides[1], self.format as usize]
    }

    #[inline(always)]
    fn from_words([start, down, across, format]: [usize; 4]) -> Self {
        let format = match format {
            0 => Format::F32,
            1 => Format::F16,
            _ => Format::Bf16,
        };
        Self { start, strides: [down, across], format }
    }

    /// This thread's `nth` cell of the tile. A warp's cells are neighbours in memory.
    #[inline(always)]
    fn my_cell(self, nth: usize) -> (usize, usize) {
        let line = thread::thread_idx_y() as usize % ROWS + nth * ROWS;
        let place = thread::thread_idx_x() as usize % TILE;
        if self.strides[1] <= self.strides[0] { (line, place) } else { (place, line) }
    }
}

/// A side whose factor is zero is not read, so a NaN there does not count.
#[kernel(block = TILING.block)]
pub fn rearrange(
    rows: usize,
    cols: usize,
    alpha: f32,
    from: Vector<u16>,
    from_layout: [usize; 4],
    beta: f32,
    to: VectorMut<u16>,
    to_layout: [usize; 4],
    #[shared] tile: SharedTile<f32, TILE, { TILE + 1 }>,
) {
    let (from_layout, to_layout) = (Layout::from_words(from_layout), Layout::from_words(to_layout));
    let (top, left) = (grid::block_row() * TILE, grid::block_col() * TILE);
    let index = |layout: Layout, nth: usize, is_wanted: bool| {
        let (row, col) = layout.my_cell(nth);
        let (row, col, [down, across]) = (top + row, left + col, layout.strides);
        (is_wanted && row < rows && col < cols).then(|| layout.start + row * down + col * across)
    };
    let values = from_layout.format.load(from, |nth| index(from_layout, nth, alpha != 0.0));
    for (nth, &value) in values.iter().enumerate() {
        let (row, col) = from_layout.my_cell(nth);
        tile.set(row, col, value);
    }
    let olds = to_layout.format.load(to, |nth| index(to_layout, nth, beta != 0.0));
    thread::sync_threads(); // Nobody reads the tile until all of it is written.
    for (nth, &old) in olds.iter().enumerate() {
        let (row, col) = to_layout.my_cell(nth);
        if let Some(index) = index(to_layout, nth, true) {
            to_layout.format.store(to, index, blend(alpha, tile.get(row, col), beta, old));
        }
    }
}

/// `alpha * new + beta * old`. A term whose factor is zero is left out, and keeps no sign.
#[inline(always)]
pub fn blend(alpha: f32, new: f32, beta: f32, old: f32) -> f32 {
    match (alpha == 0.0, beta == 0.0) {
        (true, true) => 0.0,
        (true, false) => beta * old,
        (false, true) => alpha * new,
        (false, false) => fma(alpha, new, beta * old),
    }
}

const CELLS_PER_THREAD: usize = TILE / ROWS;

impl Format {
    /// The element at each `index(nth)`, or zero where there is none.
    #[inline(always)]
    fn load<A: Access>(
        self,
        words: VectorView<u16, A>,
        index: impl Fn(usize) -> Option<usize>,
    ) -> [f32; CELLS_PER_THREAD] {
        let index = |nth| index(nth).unwrap_or(usize::MAX);
        if self == Self::F32 {
            return array::from_fn(|nth| words.cast().get_or_zero(index(nth)));
        }
        // All the loads are under way before the first conversion waits for one.
        let bits: [u32; CELLS_PER_THREAD] =
            array::from_fn(|nth| words.get_or_zero(index(nth)).into());
        array::from_fn(|nth| match self {
            Self::F16 => unpack_f16(bits[nth])[0],
            _ => f32::from_bits(bits[nth] << 16),
        })
    }

    #[inline(always)]
    fn store(self, words: VectorMut<u16>, index: usize, value: f32) {
        match self {
            Self::F32 => words.cast().set(index, value),
            Self::F16 => words.set(index, pack_f16([value; 2]) as u16),
            Self::Bf16 => words.set(index, nearest_bf16(value)),
        }
    }
}

/// Ties go to the even one. Turing has no instruction for this.
#[inline(always)]
fn nearest_bf16(value: f32) -> u16 {
    let bits = value.to_bits();
    let rounded = if value.is_nan() { bits | 1 << 22 } else { bits + 0x7fff + (bits >> 16 & 1) };
    (rounded >> 16) as u16
}
