//! The error that builds up when a result is multiplied again and again.

use rayon::prelude::*;
use warpsmith_base::{Matrix, Size};

use super::reference::add_product;
use crate::workload::Workload;

/// Each row of A goes its own way, so a few stand for all.
const ROWS: usize = 32;
/// The rows of B that one task multiplies.
const K_PIECE: usize = 256;

/// The Frobenius error against f64 of the first rows of each of the `outputs`, which should be A
/// times B, so many times over. B must be square.
pub fn errors_after(products: usize, workload: &Workload, outputs: &[Matrix]) -> Vec<f64> {
    let [a, b] = workload.inputs();
    let size @ Size { rows, cols } = Size::new(a.size().rows.min(ROWS), b.size().cols);
    let widen = |values: &[f32]| Vec::from_iter(values.iter().copied().map(f64::from));
    let (mut expected, b) = (widen(&a.values()[..rows * cols]), widen(b.values()));
    for _ in 0..products {
        let of_piece = |(nth, b): (usize, &[f64])| {
            let (terms, mut sums) = (b.len() / cols, vec![0.0; rows * cols]);
            let a = expected.chunks(cols).flat_map(|row| &row[nth * K_PIECE..][..terms]);
            add_product(&Vec::from_iter(a.copied()), b, terms, size, &mut sums);
            sums
        };
        // Added in order, so that the errors have the same digits on every run.
        let pieces: Vec<_> = b.par_chunks(K_PIECE * cols).enumerate().map(of_piece).collect();
        expected = (0..rows * cols).map(|nth| pieces.iter().map(|sums| sums[nth]).sum()).collect();
    }
    let norm = |values: &mut dyn Iterator<Item = f64>| values.map(|x| x * x).sum::<f64>().sqrt();
    let error = |output: &Matrix| {
        let mut errors = expected.iter().zip(output.values()).map(|(x, &y)| x - f64::from(y));
        norm(&mut errors) / norm(&mut expected.iter().copied())
    };
    outputs.iter().map(error).collect()
}
