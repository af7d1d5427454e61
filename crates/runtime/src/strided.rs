//! The host's side of a kernel's `StridedMatrix` and `Batch`, and of their mutable forms.

use std::fmt;
use std::ops::{Deref, Range};

use bytemuck::Pod;
use warpsmith_device::kernel::{RawBatch, RawStridedMatrix};
use warpsmith_device::{Batch, BatchMut, StridedMatrix, StridedMatrixMut};
use warpsmith_emulator::{Role, Strides};

use crate::args::{Loan, lend_vector};
use crate::emulator::View;
use crate::{Arg, Buffer, DeviceMatrix, Error, Result};

/// Where the cells of a matrix lie in a buffer. Cell (`row`, `col`) is the element
/// `offset + row * row_stride + col * col_stride`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// The index of the first cell.
    pub offset: usize,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// The elements from a cell to the one below it.
    pub row_stride: usize,
    /// The elements from a cell to the one on its right.
    pub col_stride: usize,
}

impl Layout {
    /// Row after row, from the start of the buffer.
    pub const fn row_major(rows: usize, cols: usize) -> Self {
        Self { offset: 0, rows, cols, row_stride: cols, col_stride: 1 }
    }

    /// The same cells, with rows for columns.
    pub const fn transposed(self) -> Self {
        let Self { offset, rows: cols, cols: rows, row_stride, col_stride } = self;
        Self { offset, rows, cols, row_stride: col_stride, col_stride: row_stride }
    }

    /// The block with these `rows` and `cols`, which must lie inside.
    pub fn sub(self, rows: Range<usize>, cols: Range<usize>) -> Result<Self> {
        let fits = |part: &Range<usize>, len| part.start <= part.end && part.end <= len;
        if !(fits(&rows, self.rows) && fits(&cols, self.cols)) {
            return Err(Error::BlockOutside { rows, cols, size: (self.rows, self.cols) });
        }
        let offset = self.index_of(rows.start, cols.start);
        Ok(Self { offset, rows: rows.len(), cols: cols.len(), ..self })
    }

    /// It saturates at an index that no buffer has.
    fn index_of(self, row: usize, col: usize) -> usize {
        let down = row.saturating_mul(self.row_stride);
        self.offset.saturating_add(down).saturating_add(col.saturating_mul(self.col_stride))
    }

    fn is_empty(self) -> bool {
        self.rows == 0 || self.cols == 0
    }

    /// An empty layout fits any buffer, and is moved to its start.
    fn inside(self, len: usize) -> Result<Self> {
        if self.is_empty() {
            Ok(Self { offset: 0, ..self })
        } else if self.index_of(self.rows - 1, self.cols - 1) < len {
            Ok(self)
        } else {
            Err(Error::LayoutOutside { layout: self.to_string(), len })
        }
    }

    /// Two cells that are one element, if there are any.
    fn coinciding_cells(self) -> Option<[(usize, usize); 2]> {
        // The fewest steps down that go as far as some steps across.
        let (down, across) = match (self.row_stride, self.col_stride) {
            (0, 0) if self.rows > 1 => (1, 0),
            (0, 0) => (0, 1),
            (row_stride, col_stride) => {
                let common = gcd(row_stride, col_stride);
                (col_stride / common, row_stride / common)
            }
        };
        (down < self.rows && across < self.cols).then_some([(0, across), (down, 0)])
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { offset, rows, cols, row_stride, col_stride } = self;
        write!(f, "{rows} x {cols} from element {offset} with strides ({row_stride}, {col_stride})")
    }
}

/// A borrowed buffer, `&Buffer<T>` or `&mut Buffer<T>`, with a [`Layout`] that fits it. Pass it for a
/// `StridedMatrix` or a `StridedMatrixMut`.
#[derive(Clone, Copy)]
pub struct Strided<B> {
    buffer: B,
    layout: Layout,
}

impl<T: Pod> Buffer<T> {
    /// The cells of `layout`, for a kernel to read. All must be inside the buffer. They may
    /// coincide, so a stride of 0 repeats one row or column.
    pub fn strided(&self, layout: Layout) -> Result<Strided<&Self>> {
        Ok(Strided { layout: layout.inside(self.len())?, buffer: self })
    }

    /// The cells of `layout`, for a kernel to write. All must be inside the buffer, and no two may
    /// be one element.
    pub fn strided_mut(&mut self, layout: Layout) -> Result<Strided<&mut Self>> {
        let layout = layout.inside(self.len())?;
        match layout.coinciding_cells() {
            Some(cells) => Err(Error::CellsCoincide { layout: layout.to_string(), cells }),
            None => Ok(Strided { layout, buffer: self }),
        }
    }
}

/// A [`Strided`] matrix and those that follow it. Pass it for a `Batch` or a `BatchMut`.
#[derive(Clone, Copy)]
pub struct Batched<B> {
    first: Strided<B>,
    count: usize,
    stride: usize,
}

impl<B: Deref<Target = Buffer<T>>, T: Pod> Strided<B> {
    /// The first of `count` matrices, each `stride` elements after the last. All must be inside the
    /// buffer. Where those of an output overlap, their writers race.
    pub fn batched(self, count: usize, stride: usize) -> Result<Batched<B>> {
        let stride = if count > 1 && !self.layout.is_empty() { stride } else { 0 };
        let offset =
            count.saturating_sub(1).saturating_mul(stride).saturating_add(self.layout.offset);
        Layout { offset, ..self.layout }.inside(self.buffer.len())?;
        Ok(Batched { first: self, count, stride })
    }
}

macro_rules! batched {
    ($($buffer:ty => $param:ty, $matrix:ty;)*) => {$(
        // SAFETY: as for its first matrix, and the others are inside the buffer too.
        unsafe impl<T: Pod> Arg<$param> for Batched<$buffer> {
            fn to_raw(&self) -> RawBatch {
                RawBatch { first: Arg::<$matrix>::to_raw(&self.first), count: self.count, stride: self.stride }
            }

            fn loan(&self) -> Option<Loan<'_>> {
                let mut loan = Arg::<$matrix>::loan(&self.first)?;
                // The emulator knows no batches, and sees one row from the first cell to the last.
                if let Some((_, strides)) = &mut loan.view.strided && self.stride > 0 {
                    let cols = strides.span() + (self.count - 1) * self.stride;
                    *strides = Strides { rows: 1, cols, row_stride: cols, col_stride: 1 };
                }
                Some(loan)
            }
        }
    )*};
}

batched! {
    &Buffer<T> => Batch<T>, StridedMatrix<T>;
    &mut Buffer<T> => BatchMut<T>, StridedMatrixMut<T>;
}

macro_rules! strided {
    ($($arg:ty => $param:ty, $role:ident, |$it:ident| $parts:expr;)*) => {$(
        // SAFETY: every cell is an element of the buffer, which is lent as for a dense view.
        unsafe impl<T: Pod> Arg<$param> for $arg {
            fn to_raw(&self) -> RawStridedMatrix {
                let $it = self;
                let (buffer, Layout { offset, rows, cols, row_stride, col_stride }) = $parts;
                let address = buffer.address() + offset * size_of::<T>();
                RawStridedMatrix { address, rows, cols, row_stride, col_stride }
            }

            fn loan(&self) -> Option<Loan<'_>> {
                let $it = self;
                let (buffer, Layout { offset, rows, cols, row_stride, col_stride }) = $parts;
                let strided = Some((offset, Strides { rows, cols, row_stride, col_stride }));
                let loan = lend_vector(buffer, Role::$role);
                Some(Loan { view: View { cols: Some(cols), strided, ..loan.view }, ..loan })
            }
        }
    )*};
}

strided! {
    Strided<&Buffer<T>> => StridedMatrix<T>, Input, |view| (view.buffer, view.layout);
    Strided<&mut Buffer<T>> => StridedMatrixMut<T>, Output, |view| (&*view.buffer, view.layout);
    &DeviceMatrix<T> => StridedMatrix<T>, Input, |matrix| dense(matrix);
    &mut DeviceMatrix<T> => StridedMatrixMut<T>, Output, |matrix| dense(matrix);
}

fn dense<T: Pod>(matrix: &DeviceMatrix<T>) -> (&Buffer<T>, Layout) {
    (matrix.buffer(), Layout::row_major(matrix.rows(), matrix.cols()))
}
