//! A batch of matrices in a random layout, with real values and NaN in every gap.

use std::fmt;

use rand::RngExt;
use warpsmith::{Device, Matrix, MatrixMut, MatrixRef};

use crate::model::{Number, Rng};

pub struct Operand<T> {
    pub memory: Matrix<T>,
    /// What `memory` held at first.
    pub values: Vec<T>,
    pub place: Place,
}

/// Where the cells lie. It does its own arithmetic, to be no copy of the library's.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The rows and columns as they are stored, before any transpose.
    stored: (usize, usize),
    is_transposed: bool,
    start: usize,
    leading: usize,
    count: usize,
    batch_stride: usize,
}

impl Place {
    /// The matrices of an input may also overlap, or all be one.
    pub fn random(
        (rows, cols): (usize, usize),
        count: usize,
        is_input: bool,
        rng: &mut Rng,
    ) -> Self {
        let is_transposed = rng.random_ratio(2, 5);
        let stored @ (rows, cols) = if is_transposed { (cols, rows) } else { (rows, cols) };
        let start = [0, 0, 0, 8, 1, 2, 3][rng.random_range(0..7)];
        let width = [cols, cols, cols.next_multiple_of(8), cols + 3][rng.random_range(0..4)];
        let (leading, batch_stride) = match rng.random_range(0..if is_input { 6 } else { 4 }) {
            0 | 1 => (width, rows * width),
            2 => (width, rows * width + 5),
            // Side by side, like the heads of attention.
            3 => (width * count.max(1), width),
            4 => (width, 0),
            _ => (width, 1),
        };
        Self { stored, is_transposed, start, leading, count, batch_stride }
    }

    /// The index of a cell. A single row, column or matrix is repeated.
    pub fn index(&self, [nth, row, col]: [usize; 3]) -> usize {
        let (row, col) = if self.is_transposed { (col, row) } else { (row, col) };
        let step = |index, len, stride| if len == 1 { 0 } else { index * stride };
        self.start
            + step(nth, self.count, self.batch_stride)
            + step(row, self.stored.0, self.leading)
            + step(col, self.stored.1, 1)
    }

    /// The index of every cell.
    pub fn indices(self) -> impl Iterator<Item = usize> {
        let rows = (0..self.count).flat_map(move |nth| {
            (0..self.stored.0).map(move |row| nth * self.batch_stride + row * self.leading)
        });
        rows.flat_map(move |first| self.start + first..self.start + first + self.stored.1)
    }

    /// Memory for it, whose last element is its last cell.
    fn len(&self) -> usize {
        let (rows, cols) = self.stored;
        let last_row = rows.saturating_sub(1) * self.leading;
        self.start + self.count.saturating_sub(1) * self.batch_stride + last_row + cols
    }
}

macro_rules! placed {
    ($view:expr, $place:expr) => {{
        let Place { stored: (rows, cols), is_transposed, start, leading, count, batch_stride } =
            $place;
        let first = $view.block(.., start..).unwrap().strided(rows, cols, leading).unwrap();
        let batch = first.batched(count, batch_stride).unwrap();
        if is_transposed { batch.t() } else { batch }
    }};
}

impl<T: Number> Operand<T> {
    /// One that must not be read is NaN throughout.
    pub fn new(device: &Device, place: Place, is_read: bool, rng: &mut Rng) -> Self {
        let mut values = vec![T::of(f32::NAN); place.len()];
        if is_read {
            place.indices().for_each(|index| values[index] = T::of(rng.random_range(-1.0..1.0)));
        }
        Self { memory: device.upload(1, values.len(), &values).unwrap(), values, place }
    }

    pub fn get(&self, cell: [usize; 3]) -> f64 {
        f64::from(self.values[self.place.index(cell)].into())
    }

    pub fn view(&self) -> MatrixRef<'_, T> {
        placed!(self.memory.view(), self.place)
    }

    pub fn view_mut(&mut self) -> MatrixMut<'_, T> {
        placed!(self.memory.view_mut(), self.place)
    }

    /// Its memory as it is now. That then gets its first values back.
    pub fn take_result(&mut self) -> Vec<f32> {
        let result = self.memory.to_vec().unwrap();
        self.memory.write(&self.values).unwrap();
        result.into_iter().map(Into::into).collect()
    }
}

impl<T> fmt::Debug for Operand<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.place.fmt(f)
    }
}
