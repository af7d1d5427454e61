//! A matrix that owns its memory.

use std::fmt;
use std::marker::PhantomData;

use warpsmith_base::{Size, zeroed};
use warpsmith_ops::MatrixLayout;
use warpsmith_runtime::Buffer;

use crate::element::Element;
use crate::error::{Error, Result};
use crate::memory::{Source, Target};
use crate::view::{MatrixMut, MatrixRef};

/// A row-major matrix in the memory of a [`Device`](crate::Device), where it stays between calls.
/// A vector is a matrix of one row or one column.
pub struct Matrix<T = f32> {
    storage: Storage,
    size: Size,
    element: PhantomData<T>,
}

pub(crate) enum Storage {
    /// As bytes.
    Device(Buffer<u8>),
    /// As f32, which holds every type exactly.
    Host(Vec<f32>),
}

impl<T: Element> Matrix<T> {
    pub(crate) fn new(storage: Storage, size: Size) -> Self {
        Self { storage, size, element: PhantomData }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.size.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.size.cols
    }

    /// Waits for the work queued so far, and downloads the values, row by row.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = zeroed(self.size.cells()).map_err(Error::of_ops)?;
        self.read(&mut values)?;
        Ok(values)
    }

    /// Like [`to_vec`](Self::to_vec), into a slice with a place for each cell.
    pub fn read(&self, values: &mut [T]) -> Result<()> {
        check_length(self.size, values.len())?;
        match &self.storage {
            Storage::Device(bytes) => {
                bytes.read(bytemuck::cast_slice_mut(values)).map_err(Error::of_ops)?
            }
            Storage::Host(own) => {
                values.iter_mut().zip(own).for_each(|(to, &x)| *to = T::nearest(x))
            }
        }
        Ok(())
    }

    /// Uploads a new value for each cell, row by row.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        check_length(self.size, values.len())?;
        match &mut self.storage {
            Storage::Device(bytes) => {
                bytes.write(bytemuck::cast_slice(values)).map_err(Error::of_ops)?
            }
            Storage::Host(own) => own.iter_mut().zip(values).for_each(|(to, &x)| *to = x.into()),
        }
        Ok(())
    }

    /// All of it, as an input. Operations also take a plain `&Matrix`.
    pub fn view(&self) -> MatrixRef<'_, T> {
        let source = match &self.storage {
            Storage::Device(bytes) => Source::Device(bytes),
            Storage::Host(values) => Source::Host(values),
        };
        MatrixRef::new(source, MatrixLayout::dense(self.size, T::DTYPE))
    }

    /// All of it, as an output. Operations also take a plain `&mut Matrix`.
    pub fn view_mut(&mut self) -> MatrixMut<'_, T> {
        let target = match &mut self.storage {
            Storage::Device(bytes) => Target::Device(bytes),
            Storage::Host(values) => Target::Host(values),
        };
        MatrixMut::new(target, MatrixLayout::dense(self.size, T::DTYPE))
    }

    /// Its transpose, as an input.
    pub fn t(&self) -> MatrixRef<'_, T> {
        self.view().t()
    }
}

impl<'a, T: Element> From<&'a Matrix<T>> for MatrixRef<'a, T> {
    fn from(matrix: &'a Matrix<T>) -> Self {
        matrix.view()
    }
}

impl<'a, T: Element> From<&'a mut Matrix<T>> for MatrixMut<'a, T> {
    fn from(matrix: &'a mut Matrix<T>) -> Self {
        matrix.view_mut()
    }
}

impl<T: Element> fmt::Debug for Matrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Matrix({} {})", self.size, T::DTYPE)
    }
}

pub(crate) fn check_length(size: Size, len: usize) -> Result<()> {
    let fits = size.cells() == len as u128;
    if fits { Ok(()) } else { Err(Error::WrongLength { size: (size.rows, size.cols), len }) }
}
