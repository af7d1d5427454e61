//! Holds some cells of a real product against its reference, where all of them would take too long.

use std::collections::BTreeSet;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use warpsmith_base::{Matrix, NoRoom, Size, Value};
use warpsmith_ops::MatrixLayout;

use super::accuracy::{Accuracy, Tally};
use super::bounds::Expected;
use super::nearness::Nearness;
use super::precision::{Actual, Precision};
use super::reference::{Factors, random_product};

/// The most rows, and columns, that are checked of a matrix.
const LINES: usize = 64;
/// The most matrices that are checked of a batch.
const MATRICES: usize = 4;

/// Where some rows and some columns cross, in some matrices of a batch. The first and the last of
/// each are among them, as edges are where kernels go wrong.
pub struct Sample {
    rows: Vec<usize>,
    cols: Vec<usize>,
    /// Each matrix's number in the batch, and its cells row by row.
    matrices: Vec<(usize, Vec<Expected>)>,
    output: MatrixLayout,
}

impl Sample {
    /// Of D = A * B plus some `addends`, each with its factor and with D's sizes. All inputs lie in
    /// `values`, which must be independent and centred on zero.
    pub fn of_product<T: Value>(
        values: &[T],
        [a, b, output]: [MatrixLayout; 3],
        addends: &[(f32, MatrixLayout)],
    ) -> Result<Self, NoRoom> {
        let mut rng = Rng::seed_from_u64(0);
        let [rows, cols] = [a.size.rows, b.size.cols].map(|len| pick(LINES, len, &mut rng));
        let (terms, size) = (Vec::from_iter(0..a.size.cols), Size::new(rows.len(), cols.len()));
        let of_matrix = |nth| {
            let a = gather(values, a.nth(nth), &rows, &terms)?;
            let b = gather(values, b.nth(nth), &terms, &cols)?;
            let factors = Factors { a: &a, b: &b, b_top: 0 };
            let mut cells = random_product(factors, T::DTYPE, &size.tile(size, 0, 0));
            for &(factor, addend) in addends {
                let addend = gather(values, addend.nth(nth), &rows, &cols)?;
                for (cell, &value) in cells.iter_mut().zip(addend.values()) {
                    *cell =
                        cell.plus(f64::from(factor) * value.widened().re, Precision::of(T::DTYPE));
                }
            }
            Ok((nth, cells))
        };
        let count = if output.is_empty() { 0 } else { output.count };
        let matrices = pick(MATRICES, count, &mut rng).into_iter().map(of_matrix);
        Ok(Self { matrices: matrices.collect::<Result<_, _>>()?, rows, cols, output })
    }

    /// Checks a row-major output, of which `read` copies a row, given the index of its first cell.
    /// A mismatch counts its row through the whole batch.
    pub fn check<T: Value, E>(
        &self,
        mut read: impl FnMut(usize, &mut [T]) -> Result<(), E>,
    ) -> Result<Accuracy, E> {
        let Size { rows: height, cols: width } = self.output.size;
        let (mut tally, mut line) = (Tally::default(), vec![T::zeroed(); width]);
        let nearness = &Nearness::new(T::DTYPE, true);
        for (nth, cells) in &self.matrices {
            for (&row, cells) in self.rows.iter().zip(cells.chunks(self.cols.len())) {
                read(self.output.nth(*nth).index(row, 0), &mut line)?;
                for (&col, cell) in self.cols.iter().zip(cells) {
                    tally.add((nth * height + row, col), Actual::of(line[col], 0), cell, nearness);
                }
            }
        }
        Ok(tally.verdict(nearness))
    }
}

/// At most `most` of `0..len`, in order, with both ends.
fn pick(most: usize, len: usize, rng: &mut Rng) -> Vec<usize> {
    if len <= most {
        return (0..len).collect();
    }
    let mut picked = BTreeSet::from([0, len - 1]);
    while picked.len() < most {
        picked.insert(rng.random_range(0..len));
    }
    picked.into_iter().collect()
}

fn gather<T: Value>(
    values: &[T],
    layout: MatrixLayout,
    rows: &[usize],
    cols: &[usize],
) -> Result<Matrix<T>, NoRoom> {
    let mut matrix = Matrix::zeros(Size::new(rows.len(), cols.len()))?;
    matrix.values_mut().par_chunks_mut(cols.len().max(1)).zip(rows).for_each(|(line, &row)| {
        line.iter_mut().zip(cols).for_each(|(to, &col)| *to = values[layout.index(row, col)]);
    });
    Ok(matrix)
}
