//! A random orthogonal matrix, a row at a time.
//!
//! It is a product of rounds of plane rotations, with a shuffle after each. So a row costs
//! K log K, where the QR decomposition of a Gaussian matrix costs K^3 in all.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use warpsmith_base::{Matrix, Size};

/// One pass of log K rounds reaches every value. After three they are as good as Gaussian.
const PASSES: u32 = 3;
const ANGLES: usize = 256;
/// The columns that are made at a time, before they are put in their places.
const BATCH: usize = 64;

/// Fills the rows of `matrix`, or its columns, with the rows of one orthogonal matrix. If there are
/// more of those than values in each, they repeat.
pub fn fill(matrix: &mut Matrix, seed: u64, by_columns: bool) {
    let Size { rows, cols } = matrix.size();
    if matrix.values().is_empty() {
        return;
    }
    let mut rng = Rng::seed_from_u64(seed);
    let angles: [_; ANGLES] = std::array::from_fn(|_| rng.random_range(0.5..1.07_f64).sin_cos());
    let line = |nth: usize, len: usize| row(nth % len, len, &angles, rng.clone());
    if !by_columns {
        let rows = matrix.values_mut().par_chunks_mut(cols).enumerate();
        return rows.for_each(|(nth, row)| row.copy_from_slice(&line(nth, cols)));
    }
    for first in (0..cols).step_by(BATCH) {
        let batch = (first..cols.min(first + BATCH)).into_par_iter();
        let batch: Vec<_> = batch.map(|nth| line(nth, rows)).collect();
        for (k, row) in matrix.values_mut().chunks_mut(cols).enumerate() {
            row[first..].iter_mut().zip(&batch).for_each(|(to, column)| *to = column[k]);
        }
    }
}

/// Every row gets the same `rng`, and so goes through the same rotations.
fn row(nth: usize, len: usize, angles: &[(f64, f64); ANGLES], mut rng: Rng) -> Vec<f32> {
    let (mut values, mut next) = (vec![0.0; len], vec![0.0; len]);
    values[nth] = 1.0;
    for _ in 0..PASSES * (len.ilog2() + 1) {
        let (upper, lower) = values.split_at(len / 2);
        for ((pair, x), y) in next.as_chunks_mut().0.iter_mut().zip(upper).zip(lower) {
            let (sin, cos) = angles[usize::from(rng.random::<u8>())];
            *pair = [cos * x - sin * y, sin * x + cos * y];
        }
        if len % 2 == 1 {
            // The odd one out has its turn in the next round.
            next[len - 1] = values[len - 1];
            next.rotate_right(1);
        }
        std::mem::swap(&mut values, &mut next);
    }
    values.into_iter().map(|value| value as f32).collect()
}
