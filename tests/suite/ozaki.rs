//! `ozaki`: its arithmetic, its error, and what its guard leaves to the native kernel.

use rand::RngExt;
use rayon::prelude::*;
use warpsmith_base::{Dtype, Matrix};
use warpsmith_kernels::matmul::ozaki::moduli::{self, LARGEST_SUM, MODULI, Modulus, Whole};
use warpsmith_lab::generate::Distribution::{Gaussian, Uniform};
use warpsmith_lab::job::Job;
use warpsmith_lab::verify;
use warpsmith_lab::workload::Workload;
use warpsmith_ops::catalog::{self, Kernel};
use warpsmith_ops::{Breakdown, Task};
use warpsmith_runtime::Device;

use crate::harness::{On, Suite, assert_same, assert_verified, cases};
use crate::inputs::{Rng, product_of, random_of, rng, shape};
use crate::wide::about;

pub fn register(suite: &mut Suite) {
    let kernel = catalog::named("ozaki", None).unwrap();
    cases!(suite, On::Both, kernel:
        remainders_give_back_their_number,
        noise_is_certified_and_no_further_off_than_a_loop,
        lines_of_any_size_and_of_zeros_are_certified,
        the_largest_sums_keep_their_sign,
        only_the_tiles_of_hard_cells_are_native,
        all_tiles_are_native_if_the_survey_rules_out_most,
        the_guard_finds_the_hard_cells_that_the_survey_misses,
        a_certified_cell_is_within_the_bound_of_a_loop,
        outliers_that_cancel_certify_nothing,
    );
    cases!(suite, On::Gpu, kernel: clusters_skip_some_tiles_and_take_others, the_longest_sums_of_bytes_do_not_wrap);
}

fn compute(
    device: &Device,
    kernel: &'static Kernel,
    workload: &Workload<f64>,
) -> (Matrix<f64>, Breakdown) {
    let mut job = Job::new(device, kernel, None, workload).unwrap();
    let output = job.compute().unwrap();
    assert_verified(workload, &output);
    (output, job.breakdown().unwrap().unwrap())
}

/// Fused multiply-adds in the order of k, a row at a time.
fn by_a_loop(workload: &Workload<f64>) -> Matrix<f64> {
    let ([a, b], mut c) = (workload.inputs(), Matrix::zeros(workload.task().output()).unwrap());
    c.values_mut().par_chunks_mut(b.size().cols).enumerate().for_each(|(row, sums)| {
        for (k, x) in a.row(row).iter().enumerate() {
            sums.iter_mut().zip(b.row(k)).for_each(|(sum, &y)| *sum = x.mul_add(y, *sum));
        }
    });
    c
}

fn remainders_give_back_their_number(_: &Device, _: &'static Kernel) {
    let (rng, largest) = (&mut rng(), LARGEST_SUM as i128);
    let edges = [0, 1, -1, largest, -largest];
    let random =
        (0..20_000).map(|_| i128::from(rng.random::<i64>() >> 11) << rng.random_range(0..57));
    for number in edges.into_iter().chain(random) {
        let remainders = MODULI.map(|modulus| number.rem_euclid(modulus.into()) as u8);
        assert_eq!(moduli::join(remainders), number as f64);
    }
    for (nth, modulus) in MODULI.into_iter().enumerate() {
        for step in 0..2000 {
            for value in [step, -step, (1 << 55) - step, step - (1 << 55), rng.random::<i64>() >> 8]
            {
                let (whole, value) = (Whole::nearest(value as f64), value as f64 as i64);
                let (remainder, magnitude) = (whole.remainder(modulus), whole.magnitude(48));
                assert!(
                    (0..=1).contains(&((value.abs() >> 48).min(127) - i64::from(magnitude))),
                    "{value}"
                );
                assert_eq!(
                    (value - i64::from(remainder)) % i64::from(modulus),
                    0,
                    "{value} by {modulus}"
                );
            }
            let step = step as i32;
            for sum in [step, -step, (1 << 30) - step, step - (1 << 30), rng.random::<i32>() >> 1] {
                assert_eq!(
                    i32::from(Modulus::nth(nth).reduce(sum)),
                    sum.rem_euclid(modulus as i32)
                );
            }
        }
    }
}

fn noise_is_certified_and_no_further_off_than_a_loop(device: &Device, kernel: &'static Kernel) {
    let sides =
        if device.gpu_info().is_some() { shape(300, 520, 8192) } else { shape(24, 30, 512) };
    for from in [Uniform, Gaussian] {
        let workload = random_of(Task::Matmul(sides, Dtype::F64), from);
        let (output, by) = compute(device, kernel, &workload);
        assert_eq!(by.int8, 1.0);
        let [ours, of_a_loop] =
            [output, by_a_loop(&workload)].map(|it| verify::check(&workload, &it).relative_error);
        assert!(ours <= of_a_loop, "{ours:e} against {of_a_loop:e}");
    }
}

fn lines_of_any_size_and_of_zeros_are_certified(device: &Device, kernel: &'static Kernel) {
    let value = |rng: &mut Rng, line: usize| {
        if line == 3 { 0.0 } else { about(rng, 110 * line as i32 - 440) }
    };
    let workload =
        product_of(shape(9, 9, 70), |rng, row, _| value(rng, row), |rng, _, col| value(rng, col));
    assert_eq!(compute(device, kernel, &workload).1.int8, 1.0);
}

/// Parallel lines meet the bound of Cauchy and Schwarz. These norms lie all through the span of one scale.
fn the_largest_sums_keep_their_sign(device: &Device, kernel: &'static Kernel) {
    let value = |line: usize| (64 + line) as f64 * if line.is_multiple_of(2) { 1.0 } else { -1.0 };
    let workload = product_of(shape(64, 64, 48), |_, row, _| value(row), |_, _, col| value(col));
    let (output, by) = compute(device, kernel, &workload);
    assert_eq!(by.int8, 1.0);
    assert_same(&output, &by_a_loop(&workload));
}

fn the_longest_sums_of_bytes_do_not_wrap(device: &Device, kernel: &'static Kernel) {
    for (k, int8) in [(moduli::MOST_TERMS, 1.0), (moduli::MOST_TERMS + 1, 0.0)] {
        let workload = product_of(
            shape(200, 200, k),
            |_, row, _| 1.0 + row as f64,
            |_, _, col| -1.0 - col as f64,
        );
        let (output, by) = compute(device, kernel, &workload);
        assert_eq!(by.int8, int8);
        assert_same(&output, &by_a_loop(&workload));
    }
}

fn only_the_tiles_of_hard_cells_are_native(device: &Device, kernel: &'static Kernel) {
    // Beside a huge value the rest of a line is rounded away, which matters where that meets a zero.
    for hard in [1e40, f64::NAN] {
        let a = |rng: &mut Rng, row, k| if (row, k) == (257, 0) { hard } else { about(rng, 0) };
        let b = |rng: &mut Rng, k, _| if k == 0 { 0.0 } else { about(rng, 0) };
        let by = compute(device, kernel, &product_of(shape(260, 5, 40), a, b)).1;
        assert_eq!((by.int8, by.native), (256.0 / 260.0, 1.0 - 256.0 / 260.0));
    }
}

/// The share that is certified of three tiles, the first two of which have these rows. Those meet columns of
/// noise, and one with values at odd k alone.
fn share_with_rows(
    (device, kernel): (&Device, &'static Kernel),
    is_zero: impl Fn(usize, usize) -> bool + Sync,
) -> f64 {
    let a = |rng: &mut Rng, row: usize, k| {
        if row < 512 && is_zero(row % 256, k) { 0.0 } else { about(rng, 0) }
    };
    let b = |rng: &mut Rng, k, col| if (k % 2, col) == (0, 3) { 0.0 } else { about(rng, 0) };
    compute(device, kernel, &product_of(shape(520, 5, 128), a, b)).1.int8
}

fn all_tiles_are_native_if_the_survey_rules_out_most(device: &Device, kernel: &'static Kernel) {
    assert_eq!(share_with_rows((device, kernel), |_, _| false), 1.0);
    assert_eq!(
        share_with_rows((device, kernel), |row, k| row == 77 && (k % 2 == 1 || k > 16)),
        0.0
    );
}

/// Row 99 looks worse than row 77, but is certified.
fn the_guard_finds_the_hard_cells_that_the_survey_misses(device: &Device, kernel: &'static Kernel) {
    let is_zero = |row, k| row == 77 && k % 2 == 1 || row == 99 && k >= 8;
    assert_eq!(share_with_rows((device, kernel), is_zero), 8.0 / 520.0);
}

/// The bulk of each line sinks ever further below its one large value, which meets a zero. All its values are
/// the same, so their roundings add up.
fn a_certified_cell_is_within_the_bound_of_a_loop(device: &Device, kernel: &'static Kernel) {
    let (terms, mut shares) = (100, Vec::new());
    for depth in [0, 3, 5, 7, 12, 30] {
        let bulk = 2f64.powi(-depth) * 0.7;
        let value = move |k, large_at| if k < 2 { f64::from(k == large_at) } else { bulk };
        let workload = product_of(shape(1, 1, terms), |_, _, k| value(k, 0), |_, k, _| value(k, 1));
        let (output, by) = compute(device, kernel, &workload);
        let error = verify::check(&workload, &output).relative_error;
        assert!(error <= terms as f64 * f64::EPSILON / 2.0, "{error:e} at {depth}");
        shares.push(by.int8);
    }
    assert!(shares[0] == 1.0 && shares[5] == 0.0, "{shares:?}");
}

/// Their terms would allow an error far above that of a loop, which loses nothing by them.
fn outliers_that_cancel_certify_nothing(device: &Device, kernel: &'static Kernel) {
    let a = |rng: &mut Rng, _, k| if k < 2 { 4e6 } else { about(rng, 0) };
    let b = |rng: &mut Rng, k, _| if k < 2 { [4e6, -4e6][k] } else { about(rng, 0) };
    let workload = product_of(shape(3, 3, 1000), a, b);
    let (output, by) = compute(device, kernel, &workload);
    assert_eq!(by.native, 1.0);
    assert_same(&output, &by_a_loop(&workload));
}

/// There are more cluster tiles than clusters.
fn clusters_skip_some_tiles_and_take_others(device: &Device, kernel: &'static Kernel) {
    let value = |rng: &mut Rng, line: usize, k| {
        if line % 1200 == 300 && k == 9 { f64::NAN } else { about(rng, 0) }
    };
    let workload = product_of(shape(2560, 2304, 300), value, |rng, k, col| value(rng, col, k));
    assert_eq!(compute(device, kernel, &workload).1.int8, 8.0 * 7.0 / 90.0);
}
