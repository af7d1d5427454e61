//! How many threads run a kernel, and in what arrangement.

use core::fmt;

/// The size of a grid (in blocks) or of a block (in threads).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3 {
    /// The axis along which the threads of a warp are neighbours.
    pub x: u32,
    /// The second axis.
    pub y: u32,
    /// The third axis.
    pub z: u32,
}

impl Dim3 {
    /// The largest grid that a GPU accepts.
    pub const MAX_GRID: Self = Self::xyz(i32::MAX as u32, 65_535, 65_535);
    /// The longest sides of a block. It also holds at most [`Launch::MAX_THREADS`] in all.
    pub const MAX_BLOCK: Self = Self::xyz(1024, 1024, 64);

    /// A line.
    pub const fn x(x: u32) -> Self {
        Self::xyz(x, 1, 1)
    }

    /// A rectangle, `x` wide and `y` high.
    pub const fn xy(x: u32, y: u32) -> Self {
        Self::xyz(x, y, 1)
    }

    /// A box.
    pub const fn xyz(x: u32, y: u32, z: u32) -> Self {
        Self { x, y, z }
    }

    /// How many blocks or threads it holds.
    pub const fn count(self) -> u64 {
        (self.x as u64 * self.y as u64).saturating_mul(self.z as u64)
    }
}

impl From<Dim3> for [u32; 3] {
    fn from(dim: Dim3) -> Self {
        [dim.x, dim.y, dim.z]
    }
}

impl fmt::Display for Dim3 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self { x, y: 1, z: 1 } => write!(f, "{x}"),
            Self { x, y, z: 1 } => write!(f, "{x} x {y}"),
            Self { x, y, z } => write!(f, "{x} x {y} x {z}"),
        }
    }
}

/// A grid of blocks. A grid with no blocks launches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    /// Blocks in the grid.
    pub grid: Dim3,
    /// Threads in each block.
    pub block: Dim3,
}

impl Launch {
    /// The most threads that a block can hold.
    pub const MAX_THREADS: u64 = 1024;

    /// A line of blocks with a thread for each of `len` elements, or the longest line there is.
    /// [`grid::stride`](crate::grid::stride) reaches every element either way.
    pub fn per_element(len: usize, block: Dim3) -> Self {
        let blocks = pieces(len, block.x as usize).min(Dim3::MAX_GRID.x);
        Self { grid: Dim3::x(blocks), block }
    }

    /// A thread for each cell of a matrix of `(rows, cols)`, with x along the rows. The kernel
    /// finds its cell with [`grid::row`](crate::grid::row) and [`grid::col`](crate::grid::col).
    pub fn per_cell(size: (usize, usize), block: Dim3) -> Self {
        Self::per_tile(size, (block.y as usize, block.x as usize), block)
    }

    /// A block for each `tile` of a matrix; both sizes are `(rows, cols)`. The kernel finds its
    /// tile with [`grid::block_row`](crate::grid::block_row) and
    /// [`grid::block_col`](crate::grid::block_col).
    pub fn per_tile(size: (usize, usize), tile: (usize, usize), block: Dim3) -> Self {
        // y ends at 65,535, so a taller matrix continues along z. The last layer may overhang.
        let block_rows = size.0.div_ceil(tile.0.max(1));
        let layers = pieces(block_rows, Dim3::MAX_GRID.y as usize).max(1);
        let grid = Dim3::xyz(pieces(size.1, tile.1), pieces(block_rows, layers as usize), layers);
        Self { grid, block }
    }
}

/// Never fails: the runtime refuses an empty block or an oversized grid, and says why.
fn pieces(len: usize, piece: usize) -> u32 {
    len.div_ceil(piece.max(1)).try_into().unwrap_or(u32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tall_matrix_continues_along_z() {
        let launch = Launch::per_cell((65_536 * 8 + 1, 40), Dim3::xy(32, 8));
        assert_eq!(launch.grid, Dim3::xyz(2, 32_769, 2));
    }

    #[test]
    fn an_empty_matrix_gets_no_blocks() {
        assert_eq!(Launch::per_cell((0, 5), Dim3::xy(4, 4)).grid.count(), 0);
        assert_eq!(Launch::per_cell((5, 0), Dim3::xy(4, 4)).grid.count(), 0);
    }

    #[test]
    fn a_long_vector_gets_the_longest_grid() {
        assert_eq!(Launch::per_element(1 << 40, Dim3::x(1)).grid.x, Dim3::MAX_GRID.x);
    }
}
