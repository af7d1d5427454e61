//! The operations on all of the CPU's cores, for where there is no device. The host holds every
//! type as its [working](warpsmith_base::Dtype::working) one, and a result is rounded to its own.

mod product;

use std::borrow::Cow;

use rayon::prelude::*;
use warpsmith_base::{Progress, Scalar, Size, Value, with_value_type, zeroed};
use warpsmith_kernels::{Real, combine};

use crate::breakdown::Breakdown;
use crate::error::Result;
use crate::layout::MatrixLayout;
use crate::op::Op;
use crate::problem::Problem;
use crate::task::Shape;

/// Fewer cells than this are not worth another core.
const LEAST_SHARE: usize = 1 << 14;

type Input<'a, T> = (&'a [T], MatrixLayout);
type Output<'a, T> = (&'a mut [T], MatrixLayout);

/// Computes `problem`, whose `inputs` are A, B, C and the bias. Each slice must be the bytes of values
/// that hold its layout, or empty for an operand that the problem lacks.
pub fn run(
    problem: &Problem,
    inputs: [&[u8]; 4],
    d: &mut [u8],
    progress: &Progress,
) -> Result<Breakdown> {
    with_value_type!(problem.dtype(), T => {
        // An empty slice need not be aligned.
        let inputs = inputs.map(|it| if it.is_empty() { &[] } else { bytemuck::cast_slice(it) });
        let d = if d.is_empty() { &mut [] } else { bytemuck::cast_slice_mut(d) };
        run_as::<T>(problem, inputs, d, progress)
    })
}

fn run_as<T: Value<Part: Real>>(
    problem: &Problem,
    inputs: [&[T]; 4],
    c: &mut [T],
    progress: &Progress,
) -> Result<Breakdown> {
    let &Problem { op, alpha, beta, layouts, .. } = problem;
    if op == Op::Matmul {
        let count = if layouts[2].is_empty() { 0 } else { problem.count() };
        let progress = if count == 1 { progress } else { &Progress::default() };
        (0..count).try_for_each(|nth| gemm(&problem.nth(nth), inputs, c, progress))?;
        return Ok(if problem.reads_inputs() {
            Breakdown::of_plain("cpu", false)
        } else {
            Breakdown::of_nothing()
        });
    }
    let (a, b, c) = ((inputs[0], layouts[0]), (inputs[1], layouts[1]), (c, layouts[2]));
    let is_as_held = c.1.dtype == T::DTYPE;
    match (op, layouts.map(|layout| layout.as_run().filter(|_| !layout.is_conjugate))) {
        (Op::Matmul, _) => unreachable!("it has returned"),
        (Op::Sum, _) => c.0[0] = T::nearest(sum(&dense(a)?).into()),
        (Op::Vecadd, [Some(x), Some(y), Some(to)]) if is_as_held => {
            let cells = c.0[to].par_iter_mut().zip(&a.0[x]).zip(&b.0[y]);
            cells.with_min_len(LEAST_SHARE).for_each(|((to, &x), &y)| *to = x + y);
        }
        (Op::Saxpy, [Some(x), _, Some(to)])
            if is_as_held && problem.is_plain() && alpha.im == 0.0 =>
        {
            // f64 holds a product of f32 exactly, and unlike `mul_add` it has SIMD on every CPU.
            let saxpy = |x: T::Part, y: T::Part| {
                let (x, y): (f64, f64) = (x.into(), y.into());
                T::Part::nearest(
                    if T::DTYPE.is_double() { x.mul_add(alpha.re, y) } else { x * alpha.re + y }
                        .into(),
                )
            };
            let cells = T::parts_mut(&mut c.0[to]).par_iter_mut().zip(T::parts(&a.0[x]));
            cells.with_min_len(LEAST_SHARE).for_each(|(y, &x)| *y = saxpy(x, *y));
        }
        (Op::Transpose, [Some(x), _, Some(to)]) => transpose(&a.0[x], a.1.size, &mut c.0[to]),
        (Op::Vecadd, _) => fill(c, |i, j, _| cell(a, i, j) + cell(b, i, j)),
        (Op::Saxpy, _) => fill(c, |row, col, old| blend(alpha, cell(a, row, col), beta, old)),
        (Op::Transpose, _) => fill(c, |row, col, _| cell(a, col, row)),
    }
    Ok(Breakdown::of_nothing())
}

fn gemm<T: Value<Part: Real>>(
    problem: &Problem,
    [a, b, c, bias]: [&[T]; 4],
    d: &mut [T],
    progress: &Progress,
) -> Result<()> {
    let &Problem { alpha, beta, layouts: [of_a, of_b, of_d], addends: [of_c, of_bias], .. } =
        problem;
    let shape = Shape::of_product(of_a.size, of_b.size)?;
    let multiply = |into: &mut [T]| {
        product::multiply(&dense((a, of_a))?, &dense((b, of_b))?, shape, into, progress);
        Ok(())
    };
    if let Some(cells) = of_d.as_run().filter(|_| problem.is_plain()) {
        return multiply(&mut d[cells.clone()]).map(|()| of_d.dtype.round_all(&mut d[cells]));
    }
    let mut sums = zeroed(of_d.size.cells())?;
    if problem.reads_inputs() {
        multiply(&mut sums)?;
    }
    fill((d, of_d), |row, col, old| {
        let old = of_c.map_or(old, |layout| cell((c, layout), row, col));
        let blended = blend(alpha, sums[row * shape.n + col], beta, old);
        of_bias.map_or(blended, |layout| blended + cell((bias, layout), row, col))
    });
    Ok(())
}

/// `alpha * new + beta * old`, as the kernels round it.
fn blend<T: Value<Part: Real>>(alpha: Scalar, new: T, beta: Scalar, old: T) -> T {
    let parts = |value: Scalar| [value.re, value.im].map(T::Part::rounded);
    let [re, im] =
        combine::blend(parts(alpha), parts(new.widened()), parts(beta), parts(old.widened()));
    T::nearest(Scalar::new(re.into(), im.into()))
}

/// Gives each cell what `new` makes of its row, its column and its old value.
fn fill<T: Value>((to, layout): Output<T>, new: impl Fn(usize, usize, T) -> T) {
    if layout.is_empty() {
        return;
    }
    for row in 0..layout.size.rows {
        for col in 0..layout.size.cols {
            let cell = &mut to[layout.index(row, col)];
            *cell = layout.dtype.round(new(row, col, *cell));
        }
    }
}

/// Its values row by row: the very ones if they lie so, or else a copy.
fn dense<T: Value>(input @ (values, layout): Input<'_, T>) -> Result<Cow<'_, [T]>> {
    if let Some(run) = layout.as_run().filter(|_| !layout.is_conjugate) {
        return Ok(Cow::Borrowed(&values[run]));
    }
    let mut copy = zeroed(layout.size.cells())?;
    fill((&mut copy, MatrixLayout::dense(layout.size, T::DTYPE)), |row, col, _| {
        cell(input, row, col)
    });
    Ok(Cow::Owned(copy))
}

fn cell<T: Value>((values, layout): Input<T>, row: usize, col: usize) -> T {
    let value = values[layout.index(row, col)];
    if layout.is_conjugate { T::nearest(value.widened().conj()) } else { value }
}

/// Of real values. By halves, which gives the same bits on any number of cores. In f64 no part of a sum of
/// f32 overflows.
fn sum<T: Value>(values: &[T]) -> f64 {
    const LANES: usize = 16;
    let (left, right) = values.split_at(values.len() / 2 / LANES * LANES);
    match values.len() {
        ..=512 => {
            // Separate sums for neighbouring values let the compiler use SIMD.
            let mut sums = [0.0; LANES];
            for run in values.chunks(LANES) {
                sums.iter_mut().zip(run).for_each(|(sum, &value)| *sum += value.widened().re);
            }
            sums.iter().sum()
        }
        513..=65_536 => sum(left) + sum(right),
        _ => {
            let (left, right) = rayon::join(|| sum(left), || sum(right));
            left + right
        }
    }
}

/// A band of rows at a time, so that each cache line of `a` is used in full.
fn transpose<T: Value>(a: &[T], Size { rows: width, cols }: Size, output: &mut [T]) {
    const BAND: usize = 16;
    if output.is_empty() {
        return;
    }
    output.par_chunks_mut(BAND * width).enumerate().for_each(|(nth, band)| {
        for (col, line) in a.chunks(cols).enumerate() {
            let values = &line[nth * BAND..];
            band.chunks_mut(width).zip(values).for_each(|(row, &value)| row[col] = value);
        }
    });
}
