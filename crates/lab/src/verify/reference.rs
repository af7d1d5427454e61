//! The true result of a region, with what each part of each cell may differ by.

use rayon::prelude::*;
use warpsmith_base::{Dtype, Matrix, Region, Size, Value};
use warpsmith_ops::catalog::Order;
use warpsmith_ops::{Batch, Shape, Task};

use super::bounds::{Expected, Growth};
use super::double_double::{self, DoubleDouble};
use super::precision::Precision;
use crate::workload::Workload;

/// Inputs are widened to f64 this many real k at a time, which keeps them in the CPU's cache.
const K_PIECE: usize = 256;

/// No value of a tree passes through more additions than this.
const TREE_DEPTH: usize = 80;

pub fn of_region<T: Value>(workload: &Workload<T>, order: Order, region: &Region) -> Vec<Expected> {
    let [a, b] = workload.inputs();
    match workload.task() {
        Task::Vecadd(..) => scaled_sum(1.0, a, b, region),
        Task::Saxpy(_, alpha, _) => scaled_sum(T::Part::nearest(alpha.into()).into(), a, b, region),
        Task::Sum(..) => vec![total(T::parts(a.values()), order, workload.is_random())],
        Task::Transpose(..) => {
            let parts = region.cells().flat_map(|(row, col)| parts_of(a[(col, row)]));
            parts.map(|part| Expected::exactly(part.into())).collect()
        }
        Task::Matmul(..) => product(workload, Factors { a, b, b_top: 0 }, region),
        Task::Batch(batch) => of_batch(workload, batch, region),
    }
}

fn parts_of<T: Value>(value: T) -> impl Iterator<Item = f64> {
    [value.widened().re, value.widened().im].into_iter().take(T::PARTS)
}

/// Some rows of `a` times the matrix that starts in row `b_top` of `b`.
#[derive(Clone, Copy)]
pub struct Factors<'a, T> {
    pub a: &'a Matrix<T>,
    pub b: &'a Matrix<T>,
    pub b_top: usize,
}

/// A region's rows may be those of several products.
fn of_batch<T: Value>(
    workload: &Workload<T>,
    batch: Batch,
    Region { rows, cols }: &Region,
) -> Vec<Expected> {
    let (Shape { m, k, .. }, [a, b]) = (batch.shape, workload.inputs());
    let of_product = |nth: usize| {
        let [shares_a, shares_b] = batch.is_shared;
        let above = if shares_a { nth * m } else { 0 };
        let rows = rows.start.max(nth * m) - above..rows.end.min((nth + 1) * m) - above;
        let factors = Factors { a, b, b_top: if shares_b { 0 } else { nth * k } };
        product(workload, factors, &Region { rows, cols: cols.clone() })
    };
    (rows.start / m.max(1)..rows.end.div_ceil(m.max(1))).flat_map(of_product).collect()
}

fn product<T: Value>(
    workload: &Workload<T>,
    factors: Factors<T>,
    region: &Region,
) -> Vec<Expected> {
    let dtype = workload.task().dtype();
    let mut cells = if workload.is_random() {
        random_product(factors, dtype, region)
    } else {
        any_product(factors, region)
    };
    cells.iter_mut().for_each(|cell| *cell = cell.stored_as(dtype));
    cells
}

fn total<T: Value + Into<f64>>(values: &[T], order: Order, is_random: bool) -> Expected {
    // The pieces are added in order, so that the reference has the same digits on every run.
    let total_of = |term: fn(f64) -> f64| {
        let piece = |piece: &[T]| {
            piece
                .iter()
                .map(|&x| term(x.into()).into())
                .fold(DoubleDouble::default(), DoubleDouble::plus)
        };
        let pieces: Vec<_> = values.par_chunks(1 << 16).map(piece).collect();
        pieces.into_iter().fold(DoubleDouble::default(), DoubleDouble::plus)
    };
    let (chain, precision) =
        (if order == Order::Tree { TREE_DEPTH } else { values.len() }, Precision::of(T::DTYPE));
    if is_random {
        Expected::statistical(
            total_of(|x| x),
            (total_of(|x| x * x).high * chain as f64).sqrt(),
            precision,
        )
    } else {
        let growth = match order {
            Order::Varying => Growth::of_atomic_additions(chain, precision),
            _ => Growth::of_roundings(chain, precision),
        };
        Expected::worst_case(total_of(|x| x), total_of(finite_magnitude).high, growth)
    }
}

/// An infinite term must not count towards a tolerance, which would then admit anything.
fn finite_magnitude(term: f64) -> f64 {
    if term.is_finite() { term.abs() } else { 0.0 }
}

fn scaled_sum<T: Value>(
    scale: f64,
    x: &Matrix<T>,
    y: &Matrix<T>,
    region: &Region,
) -> Vec<Expected> {
    let growth = Growth::of_roundings(2, Precision::of(T::DTYPE));
    let expected = |(x, y): (f64, f64)| {
        // As in BLAS, a factor of zero leaves x unread, even if that is NaN.
        let x = if scale == 0.0 { 0.0 } else { x };
        let value = if T::DTYPE.is_double() {
            DoubleDouble::from(y).plus_product(scale, x)
        } else {
            (scale * x + y).into()
        };
        Expected::worst_case(value, scale.abs() * finite_magnitude(x) + finite_magnitude(y), growth)
    };
    region.cells().flat_map(|cell| parts_of(x[cell]).zip(parts_of(y[cell]))).map(expected).collect()
}

pub fn random_product<T: Value>(
    factors: Factors<T>,
    dtype: Dtype,
    region: &Region,
) -> Vec<Expected> {
    let size = size_in_parts::<T>(region);
    let (mut row_squares, mut col_squares) = (vec![0.0; size.rows], vec![0.0; size.cols]);
    let values = sums(factors, region, |a, b, k| {
        for (sum, row) in row_squares.iter_mut().zip(a.chunks(k)) {
            *sum += row.iter().map(|x| x * x).sum::<f64>();
        }
        for row in b.chunks(size.cols) {
            col_squares.iter_mut().zip(row).for_each(|(sum, y)| *sum += y * y);
        }
    });
    let norms =
        row_squares.iter().flat_map(|row| col_squares.iter().map(move |col| (row * col).sqrt()));
    let expected = |(value, norms)| match dtype.narrow() {
        None => Expected::statistical(value, norms, Precision::of(dtype)),
        Some(_) => Expected::cut_off(value, norms, factors.a.size().cols),
    };
    values.into_iter().zip(norms).map(expected).collect()
}

fn any_product<T: Value>(factors: Factors<T>, region: &Region) -> Vec<Expected> {
    let growth = Growth::of_product(T::PARTS * factors.a.size().cols, Precision::of(T::DTYPE));
    let size = size_in_parts::<T>(region);
    let mut magnitudes = vec![0.0; size.rows * size.cols];
    let values = sums(factors, region, |a, b, k| {
        for x in a.iter_mut().chain(b.iter_mut()) {
            *x = finite_magnitude(*x);
        }
        add_product(a, b, k, size, &mut magnitudes);
    });
    let cells = values.into_iter().zip(magnitudes);
    cells.map(|(value, magnitude)| Expected::worst_case(value, magnitude, growth)).collect()
}

fn size_in_parts<T: Value>(region: &Region) -> Size {
    Size::new(region.rows.len(), T::PARTS * region.cols.len())
}

/// The region's sums. They are made a piece of k at a time, and `visit` then gets that piece of the real
/// factors, and its length.
fn sums<T: Value>(
    Factors { a, b, b_top }: Factors<T>,
    region: &Region,
    mut visit: impl FnMut(&mut [f64], &mut [f64], usize),
) -> Vec<DoubleDouble> {
    let size = size_in_parts::<T>(region);
    let [mut high, mut low] = [(); 2].map(|()| vec![0.0; size.rows * size.cols]);
    let (mut a_piece, mut b_piece) = (Vec::new(), Vec::new());
    let widen =
        |values: &[T], into: &mut Vec<f64>| into.extend(T::parts(values).iter().map(|&x| x.into()));
    let k = if size.cells() == 0 { 0 } else { a.size().cols };
    for first in (0..k).step_by(K_PIECE / T::PARTS) {
        let piece = first..k.min(first + K_PIECE / T::PARTS);
        a_piece.clear();
        region.rows.clone().for_each(|row| widen(&a.row(row)[piece.clone()], &mut a_piece));
        b_piece.clear();
        for row in piece.clone().map(|k| &b.row(b_top + k)[region.cols.clone()]) {
            widen(row, &mut b_piece);
            if T::DTYPE.is_complex() {
                // The imaginary part of A meets i times B.
                b_piece.extend(row.iter().flat_map(|y| [-y.widened().im, y.widened().re]));
            }
        }
        let terms = T::PARTS * piece.len();
        if T::DTYPE.is_double() {
            double_double::add_product(&a_piece, &b_piece, terms, &mut high, &mut low);
        } else {
            add_product(&a_piece, &b_piece, terms, size, &mut high);
        }
        visit(&mut a_piece, &mut b_piece, terms);
    }
    high.into_iter().zip(low).map(|(high, low)| DoubleDouble { high, low }).collect()
}

/// c += a * b
pub fn add_product(a: &[f64], b: &[f64], k: usize, Size { rows: m, cols: n }: Size, c: &mut [f64]) {
    assert!(a.len() == m * k && b.len() == k * n && c.len() == m * n);
    let (a, b, c, k_stride, n_stride) =
        (a.as_ptr(), b.as_ptr(), c.as_mut_ptr(), k as isize, n as isize);
    // SAFETY: the slices hold row-major matrices of these sizes, as just checked.
    unsafe {
        matrixmultiply::dgemm(m, k, n, 1.0, a, k_stride, 1, b, n_stride, 1, 1.0, c, n_stride, 1)
    };
}
