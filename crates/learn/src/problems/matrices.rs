//! Problems on matrices.

use super::data::{Data, Dice};
use crate::Table;

pub fn times_table(dice: &mut Dice, shape @ (rows, cols): (usize, usize)) -> Data {
    let (u, v) = (dice.vector(rows), dice.vector(cols));
    let table = Table::matrix(shape, |row, col| u.at(row) * v.at(col));
    Data::new([u, v], table)
}

pub fn doubled(dice: &mut Dice, shape: (usize, usize)) -> Data {
    let a = dice.matrix(shape);
    let b = Table::matrix(shape, |row, col| 2.0 * a.cell(row, col));
    Data::new([a], b)
}

pub fn transposed(dice: &mut Dice, shape @ (rows, cols): (usize, usize)) -> Data {
    let a = dice.matrix(shape);
    let t = Table::matrix((cols, rows), |row, col| a.cell(col, row));
    Data::new([a], t)
}

pub fn product(dice: &mut Dice, [m, n, k]: [usize; 3]) -> Data {
    multiply(dice.matrix((m, k)), dice.matrix((k, n)))
}

/// The values of A take up to 15 bits, and an fp16 holds 11.
pub fn product_beyond_fp16(dice: &mut Dice, [m, n, k]: [usize; 3]) -> Data {
    multiply(dice.matrix_in(-30_000..=30_000, (m, k)), dice.matrix_in(-5..=5, (k, n)))
}

fn multiply(a: Table, b: Table) -> Data {
    let ((m, k), (_, n)) = (a.shape(), b.shape());
    let c = Table::matrix((m, n), |row, col| (0..k).map(|i| a.cell(row, i) * b.cell(i, col)).sum());
    Data::new([a, b], c)
}
