//! The naive product in Rust on the CPU: on one core, and on all.

use std::time::Instant;

use rayon::prelude::*;
use warpsmith_base::Size;

use super::entry::Run;
use super::slice::{self, Computed};
use crate::workload::Workload;

/// The two outer loops.
pub struct Loop {
    pub name: &'static str,
    is_parallel: bool,
}

pub const LOOPS: [Loop; 2] = [
    Loop { name: "Rust", is_parallel: false },
    Loop { name: "Rust with rayon", is_parallel: true },
];

impl Loop {
    pub fn run(&self, workload: &Workload) -> Result<Run, String> {
        let ([a, b], n) = (workload.inputs(), workload.task().output().cols);
        let (multiply, threads) = match self.is_parallel {
            false => (multiply as Multiply, 1),
            true => (multiply_on_all_cores as Multiply, rayon::current_num_threads()),
        };
        let with = if threads == 1 { "1 thread".into() } else { format!("{threads} threads") };
        slice::run(with, workload, |Size { rows, cols }| {
            let mut cells = vec![0.0; rows * cols];
            let start = Instant::now();
            multiply(a.values(), b.values(), &mut cells, n, cols);
            Ok(Computed { time: start.elapsed(), cells })
        })
    }
}

/// Fills `c`, which has `cols` columns, with the top left corner of the product.
type Multiply = fn(a: &[f32], b: &[f32], c: &mut [f32], n: usize, cols: usize);

fn multiply(a: &[f32], b: &[f32], c: &mut [f32], n: usize, cols: usize) {
    for (row, cells) in c.chunks_mut(cols).enumerate() {
        for (col, cell) in cells.iter_mut().enumerate() {
            *cell = dot(a, b, n, row, col);
        }
    }
}

/// The columns are shared out too, as a slice may have fewer rows than there are cores.
fn multiply_on_all_cores(a: &[f32], b: &[f32], c: &mut [f32], n: usize, cols: usize) {
    c.par_chunks_mut(cols).enumerate().for_each(|(row, cells)| {
        cells.par_iter_mut().enumerate().for_each(|(col, cell)| *cell = dot(a, b, n, row, col));
    });
}

fn dot(a: &[f32], b: &[f32], n: usize, row: usize, col: usize) -> f32 {
    let mut sum = 0.0;
    for i in 0..n {
        sum += a[row * n + i] * b[i * n + col];
    }
    sum
}
