//! Sizes of matrices, and rectangles in them.

use std::fmt;
use std::ops::Range;

/// The rows and columns of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Its height.
    pub rows: usize,
    /// Its width.
    pub cols: usize,
}

impl Size {
    /// No rows and no columns.
    pub const EMPTY: Self = Self::new(0, 0);

    /// `rows` x `cols`.
    pub const fn new(rows: usize, cols: usize) -> Self {
        Self { rows, cols }
    }

    /// The number of cells, which may be more than any machine can hold.
    pub fn cells(self) -> u128 {
        self.rows as u128 * self.cols as u128
    }

    /// Its columns by its rows.
    pub const fn transposed(self) -> Self {
        Self::new(self.cols, self.rows)
    }

    /// The tile at (`tile_row`, `tile_col`) among tiles of size `tile`, cut off at the edges.
    pub fn tile(self, tile: Size, tile_row: usize, tile_col: usize) -> Region {
        let span = |nth: usize, step: usize, len: usize| {
            (nth * step).min(len)..((nth + 1) * step).min(len)
        };
        Region {
            rows: span(tile_row, tile.rows, self.rows),
            cols: span(tile_col, tile.cols, self.cols),
        }
    }

    /// All of it in tiles, row by row.
    pub fn tiles(self, tile: Size) -> Vec<Region> {
        let (down, across) = (self.rows.div_ceil(tile.rows), self.cols.div_ceil(tile.cols));
        (0..down * across).map(|nth| self.tile(tile, nth / across, nth % across)).collect()
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} x {}", self.rows, self.cols)
    }
}

/// A rectangle of cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// Its rows.
    pub rows: Range<usize>,
    /// Its columns.
    pub cols: Range<usize>,
}

impl Region {
    /// Its height and width.
    pub fn size(&self) -> Size {
        Size::new(self.rows.len(), self.cols.len())
    }

    /// The (row, column) of each cell, row by row.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.clone().flat_map(|row| self.cols.clone().map(move |col| (row, col)))
    }
}
