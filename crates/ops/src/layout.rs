//! Where a matrix's cells lie in its memory.

use std::ops::{Bound, Range, RangeBounds};

use warpsmith_base::{Dtype, Size};

use crate::error::{Error, Result};

/// Kernels need this of every address, in bytes.
pub const ALIGNMENT: usize = 16;

/// The type of a matrix and the places of its cells, no two of which coincide. All is counted in
/// elements.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MatrixLayout {
    /// Its rows and columns.
    pub size: Size,
    /// The index of its first cell.
    pub start: usize,
    /// The steps to the next row, and to the next column.
    pub strides: [usize; 2],
    /// The type of its elements.
    pub dtype: Dtype,
}

impl MatrixLayout {
    /// Rows with no gaps between them.
    pub fn dense(size: Size, dtype: Dtype) -> Self {
        Self { size, start: 0, strides: [size.cols, 1], dtype }
    }

    /// Rows that start `stride` apart, in memory of `len` elements.
    pub fn strided(size: Size, stride: usize, len: usize, dtype: Dtype) -> Result<Self> {
        let Size { rows, cols } = size;
        if stride < cols {
            return Err(Error::BadView(format!(
                "rows of {cols} values cannot start {stride} apart"
            )));
        }
        let needed =
            if size.cells() == 0 { 0 } else { (rows as u128 - 1) * stride as u128 + cols as u128 };
        if needed > len as u128 {
            let reason =
                format!("{size} with a stride of {stride} takes {needed} values, of {len}");
            return Err(Error::BadView(reason));
        }
        Ok(Self { strides: [stride, 1], ..Self::dense(size, dtype) })
    }

    /// The same matrix, so many elements further on.
    pub fn shifted(self, by: usize) -> Self {
        Self { start: self.start + by, ..self }
    }

    /// The same cells, with rows for columns.
    pub fn transposed(self) -> Self {
        let [down, across] = self.strides;
        Self { size: self.size.transposed(), strides: [across, down], ..self }
    }

    /// Some of its rows and columns.
    pub fn block(
        self,
        rows: impl RangeBounds<usize>,
        cols: impl RangeBounds<usize>,
    ) -> Result<Self> {
        let (rows, cols) =
            (within(rows, self.size.rows, "rows")?, within(cols, self.size.cols, "columns")?);
        let size = Size::new(rows.len(), cols.len());
        let start = if size.cells() == 0 { 0 } else { self.index(rows.start, cols.start) };
        Ok(Self { size, start, ..self })
    }

    /// Whether it has no cells.
    pub fn is_empty(self) -> bool {
        self.size.cells() == 0
    }

    /// The place of a cell.
    pub fn index(self, row: usize, col: usize) -> usize {
        self.start + row * self.strides[0] + col * self.strides[1]
    }

    /// The elements from its first to its last, gaps included.
    pub fn span(self) -> Range<usize> {
        if self.is_empty() {
            return 0..0;
        }
        self.start..self.index(self.size.rows - 1, self.size.cols - 1) + 1
    }

    /// The bytes that a kernel is given for it, from an aligned one on, and its layout in those.
    pub(crate) fn window(self) -> (Range<u128>, Self) {
        let (Size { rows, cols }, width) = (self.size, self.dtype.width());
        if self.is_empty() {
            return (0..0, Self { start: 0, ..self });
        }
        let ([down, across], start) = (self.strides, self.start % (ALIGNMENT / width));
        let reach = |lines: usize, stride: usize| (lines - 1) as u128 * stride as u128;
        let end = reach(rows, down).saturating_add(reach(cols, across) + self.start as u128 + 1);
        let bytes = |elements: u128| elements.saturating_mul(width as u128);
        (bytes((self.start - start) as u128)..bytes(end), Self { start, ..self })
    }

    /// Whether the tuned kernels can take it as it is, as a matrix of `dtype`.
    pub(crate) fn is_packed_as(self, dtype: Dtype) -> bool {
        self.dtype == dtype && self.is_dense() && self.window().1.start == 0
    }

    /// Its elements as whole rows of `cols`, and a row of the rest, if they lie with no gaps.
    pub(crate) fn folded(self, cols: usize) -> Option<[Self; 2]> {
        let run = self.as_run()?;
        let at = |start, size| Self { start, ..Self::dense(size, self.dtype) };
        let (rows, rest) = (run.len() / cols, run.len() % cols);
        Some([at(run.start, Size::new(rows, cols)), at(run.end - rest, Size::new(1, rest))])
    }

    /// Its elements, if they lie row by row with no gaps.
    pub fn as_run(self) -> Option<Range<usize>> {
        self.is_dense().then(|| self.start..self.start + self.size.rows * self.size.cols)
    }

    fn is_dense(self) -> bool {
        let (Size { rows, cols }, [down, across]) = (self.size, self.strides);
        (rows <= 1 || down == cols) && (cols <= 1 || across == 1)
    }
}

fn within(range: impl RangeBounds<usize>, len: usize, axis: &str) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&first) => first as u128,
        Bound::Excluded(&before) => before as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    if start > end || end > len as u128 {
        return Err(Error::BadView(format!("{axis} {start}..{end} of {len}")));
    }
    Ok(start as usize..end as usize)
}
