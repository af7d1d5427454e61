//! What the split kernels promise beyond the others: docs/accuracy.md, case by case.

use rand::RngExt;
use warpsmith::catalog::{self, Kernel};
use warpsmith::dtype::Dtype;
use warpsmith::generate::Distribution::{Gaussian, Uniform};
use warpsmith::job::Job;
use warpsmith::matrix::{Matrix, Size};
use warpsmith::problem::{Op, Problem, Shape, Task};
use warpsmith::{Verdict, verify};
use warpsmith_runtime::Device;

use crate::harness::{On, Suite, assert_same, assert_verified, cases};
use crate::inputs::{Rng, about, in_order, product, random, shape, small_integers};

const SHAPE: Shape = shape(45, 70, 75);

pub fn register(suite: &mut Suite) {
    for kernel in catalog::kernels_of(Op::Matmul).filter(|kernel| kernel.name.starts_with("split"))
    {
        register_for(suite, kernel);
    }
}

fn register_for(suite: &mut Suite, kernel: &'static Kernel) {
    cases!(suite, On::Both, kernel:
        lines_of_any_size_stay_on_the_tensor_cores,
        rows_may_span_60_orders_of_magnitude,
        tiny_values_that_meet_huge_ones_make_it_fall_back,
        a_few_doubtful_cells_are_repaired,
        a_cell_may_be_doubtful_in_several_slices,
        each_slice_has_scales_of_its_own,
        lines_of_zeros_are_never_in_doubt,
        subnormals_keep_their_bits,
        values_may_be_near_the_largest_f32,
        any_mix_of_exponents_keeps_the_bound,
        lines_too_long_to_hold_are_scaled_by_all_their_values,
        positive_sums_do_not_drift,
        the_identity_changes_at_most_the_last_bit,
        repairs_give_the_same_bits_on_every_run,
        a_fallback_replaces_the_sum_of_the_layers,
        a_fallback_takes_several_tiles_and_leaves_no_trace,
    );
    cases!(suite, On::Gpu, kernel:
        the_main_job_stays_on_the_tensor_cores,
    );
}

/// Runs the kernel, and holds each cell to the bound that the docs state for the path it took.
#[track_caller]
fn run_within_bound(device: &Device, kernel: &Kernel, problem: &Problem) -> (Matrix, Verdict) {
    let mut job = Job::new(device, kernel, None, problem).unwrap();
    let (output, verdict) = (job.compute().unwrap(), job.verdict().unwrap().unwrap());
    assert_verified(problem, &output);
    if !matches!(verdict, Verdict::Repair(_)) {
        assert_same(&output, &in_order(problem));
        return (output, verdict);
    }
    let ([a, b], size) = (problem.inputs(), output.size());
    let k = a.size().cols as f64;
    for (row, col) in size.tile(size, 0, 0).cells() {
        let terms =
            a.row(row).iter().enumerate().map(|(k, &x)| f64::from(x) * f64::from(b[(k, col)]));
        let (sum, magnitude) =
            terms.fold((0.0, 0.0), |(sum, all), term| (sum + term, all + term.abs()));
        let has_long_parts = kernel.name == "split-wgmma" && k > 32.0;
        let units =
            if has_long_parts { 94.0 + k / 64.0 } else { 33.0 + ((k - 1.0) / 32.0).floor() };
        let bound = units * 2f64.powi(-24) * magnitude + k * 2f64.powi(-149);
        let actual = f64::from(output[(row, col)]);
        assert!(
            (actual - sum).abs() <= bound,
            "({row}, {col}) is {actual:e}, not {sum:e} +- {bound:e}"
        );
    }
    (output, verdict)
}

fn ten_to(exponent: f64) -> f64 {
    10f64.powf(exponent)
}

fn lines_of_any_size_stay_on_the_tensor_cores(device: &Device, kernel: &Kernel) {
    let a = |rng: &mut Rng, row, _| about(rng, ten_to(row as f64 - 28.0));
    let b = |rng: &mut Rng, _, col| about(rng, ten_to(col as f64 / 2.0 - 18.0));
    assert_eq!(run_within_bound(device, kernel, &product(SHAPE, a, b)).1, Verdict::Repair(0));
}

fn rows_may_span_60_orders_of_magnitude(device: &Device, kernel: &Kernel) {
    let wide = |rng: &mut Rng, _, _| {
        let exponent = rng.random_range(-30.0..30.0);
        about(rng, ten_to(exponent))
    };
    let plain = |rng: &mut Rng, _, _| about(rng, 1.0);
    run_within_bound(device, kernel, &product(SHAPE, wide, plain));
    run_within_bound(device, kernel, &product(SHAPE, plain, wide));
}

fn tiny_values_that_meet_huge_ones_make_it_fall_back(device: &Device, kernel: &Kernel) {
    // Every term is about 1, so none may be lost.
    let size = |k: usize| ten_to((k % 31) as f64 - 15.0);
    let problem =
        product(SHAPE, |rng, _, k| about(rng, size(k)), |rng, k, _| about(rng, 1.0 / size(k)));
    assert_eq!(run_within_bound(device, kernel, &problem).1, Verdict::TooManyDoubts);
}

fn a_few_doubtful_cells_are_repaired(device: &Device, kernel: &Kernel) {
    // One huge value makes the rest of row 9 vanish, and in three columns it meets a zero.
    let a = |rng: &mut Rng, row, k| about(rng, if (row, k) == (9, 4) { 1e20 } else { 1.0 });
    let b = |rng: &mut Rng, k, col| {
        if k == 4 && [0, 33, 69].contains(&col) { 0.0 } else { about(rng, 1.0) }
    };
    // With the second k, a thread of the repair has several terms, from slices that had no doubt.
    for shape in [SHAPE, shape(10, 70, 600)] {
        assert_eq!(run_within_bound(device, kernel, &product(shape, a, b)).1, Verdict::Repair(3));
    }
}

/// The slices of k that a product of this shape gets. Its C must be a single tile.
fn slices_of(device: &Device, kernel: &Kernel, shape: Shape) -> usize {
    Job::launch_of(device, kernel, None, Task::Matmul(shape, Dtype::F32)).grid.y as usize
}

fn a_cell_may_be_doubtful_in_several_slices(device: &Device, kernel: &Kernel) {
    // Row 9 has a huge value in every step, and column 33 a zero for each. No other sum cancels.
    let a = |_: &mut Rng, row, k| if (row, k % 32) == (9, 4) { 1e20 } else { 1.0 };
    let b =
        |rng: &mut Rng, k, col| if (k % 32, col) == (4, 33) { 0.0 } else { about(rng, 1.0).abs() };
    let shape = shape(10, 70, 1024);
    let slices = slices_of(device, kernel, shape);
    assert!(slices > 1);
    assert_eq!(run_within_bound(device, kernel, &product(shape, a, b)).1, Verdict::Repair(slices));
}

fn each_slice_has_scales_of_its_own(device: &Device, kernel: &Kernel) {
    // Under one scale for each line, half of all values would be faint.
    let size = |k| if k < 512 { 1e-9 } else { 1e9 };
    let (a, b) = (
        |rng: &mut Rng, _, k| about(rng, size(k)),
        |rng: &mut Rng, k, _| about(rng, 1.0 / size(k)),
    );
    assert_eq!(
        run_within_bound(device, kernel, &product(shape(10, 70, 1024), a, b)).1,
        Verdict::Repair(0)
    );
}

fn lines_of_zeros_are_never_in_doubt(device: &Device, kernel: &Kernel) {
    // Every other line is padding, and meets lines that hold a faint value.
    let value = |rng: &mut Rng, line: usize, k| match (line % 2, k) {
        (0, _) => 0.0,
        (_, 3) => 1e-9,
        _ => rng.random_range(0.5..1.0),
    };
    let problem = product(SHAPE, value, |rng, k, col| value(rng, col, k));
    assert_eq!(run_within_bound(device, kernel, &problem).1, Verdict::Repair(0));
}

fn subnormals_keep_their_bits(device: &Device, kernel: &Kernel) {
    for (a, b) in
        [(1e-38, 1e30), (1e-41, 1e30), (1e30, 1e-44), (1e-20, 1e-20), (1e-41, 1.0), (1e-40, 1e-40)]
    {
        let problem = product(SHAPE, |rng, _, _| about(rng, a), |rng, _, _| about(rng, b));
        run_within_bound(device, kernel, &problem);
    }
}

fn values_may_be_near_the_largest_f32(device: &Device, kernel: &Kernel) {
    let small = |rng: &mut Rng, _, _| about(rng, 1e-6);
    for largest in [f32::MAX, f32::MAX / 2.0, f32::MAX / 4.0] {
        let huge = |rng: &mut Rng, i, j| if i == j { largest } else { about(rng, largest.into()) };
        for problem in [product(SHAPE, huge, small), product(SHAPE, small, huge)] {
            let (output, _) = run_within_bound(device, kernel, &problem);
            assert!(output.values().iter().all(|x| x.is_finite()));
        }
    }
}

fn any_mix_of_exponents_keeps_the_bound(device: &Device, kernel: &Kernel) {
    // Spans on both sides of the point where values turn faint, with and without zeros between.
    for (span, zeros, k) in
        [(4.0, 0.0, 1), (5.5, 0.0, 2), (6.0, 0.5, 9), (8.0, 0.0, 40), (13.0, 0.9, 70)]
    {
        let value = |rng: &mut Rng, _, _| {
            let exponent = rng.random_range(0.0..span);
            if rng.random_bool(zeros) { 0.0 } else { about(rng, ten_to(-exponent)) }
        };
        // Few enough cells that all can be repaired, so that a fallback cannot hide a miss.
        let (_, verdict) = run_within_bound(device, kernel, &product(shape(8, 8, k), value, value));
        assert!(matches!(verdict, Verdict::Repair(_)), "{verdict:?}");
    }
}

fn lines_too_long_to_hold_are_scaled_by_all_their_values(device: &Device, kernel: &Kernel) {
    // Even a slice is too long. Missed by the scale, its last value would overflow fp16.
    let slices = slices_of(device, kernel, shape(3, 5, 1 << 20));
    let (depth, shape) = (4224, shape(3, 5, slices * 4224));
    assert_eq!(slices_of(device, kernel, shape), slices);
    let value = |rng: &mut Rng, k| about(rng, if k % depth == depth - 1 { 100.0 } else { 1.0 });
    let problem = product(shape, |rng, _, k| value(rng, k), |rng, k, _| value(rng, k));
    assert_eq!(run_within_bound(device, kernel, &problem).1, Verdict::Repair(0));
}

fn positive_sums_do_not_drift(device: &Device, kernel: &Kernel) {
    // Left to the tensor cores, whose additions all cut downwards, the error would be 1e-5.
    let positive = |rng: &mut Rng, _, _| rng.random::<f64>() as f32;
    let problem = product(shape(16, 16, 1500), positive, positive);
    let (output, _) = run_within_bound(device, kernel, &problem);
    let error = |output: &Matrix| verify::check(&problem, output).relative_error;
    assert!(error(&output) < error(&in_order(&problem)), "{}", error(&output));
}

fn the_identity_changes_at_most_the_last_bit(device: &Device, kernel: &Kernel) {
    let problem =
        product(shape(45, 70, 70), |rng, _, _| about(rng, 1.0), |_, k, col| f32::from(k == col));
    let (output, verdict) = run_within_bound(device, kernel, &problem);
    assert_eq!(verdict, Verdict::Repair(0));
    let pairs = output.values().iter().zip(problem.inputs()[0].values());
    assert!(pairs.map(|(x, y)| x.to_bits().abs_diff(y.to_bits())).all(|apart| apart <= 1));
}

fn a_fallback_replaces_the_sum_of_the_layers(device: &Device, kernel: &Kernel) {
    let a = |rng: &mut Rng, row, k| if (row, k) == (3, 900) { f32::NAN } else { about(rng, 1.0) };
    let problem = product(shape(10, 70, 1024), a, |rng, _, _| about(rng, 1.0));
    assert_eq!(run_within_bound(device, kernel, &problem).1, Verdict::OutOfRange);
}

fn a_fallback_takes_several_tiles_and_leaves_no_trace(device: &Device, kernel: &Kernel) {
    let shape =
        if device.gpu_info().is_some() { shape(2400, 2100, 20) } else { shape(260, 260, 9) };
    let plain = small_integers(shape, Dtype::F32);
    let [mut a, b] = plain.inputs().clone();
    a[(3, 4)] = f32::INFINITY;
    let special = Problem::product(a, b, Dtype::F32).unwrap();
    // The same scratch memory serves both, and each verdict must be that of its own call.
    let mut job = Job::new(device, kernel, None, &special).unwrap();
    for (problem, verdict) in [(&special, Verdict::OutOfRange), (&plain, Verdict::Repair(0))] {
        job.switch_to(problem);
        assert_same(&job.compute().unwrap(), &in_order(problem));
        assert_eq!(job.verdict().unwrap(), Some(verdict));
    }
}

fn repairs_give_the_same_bits_on_every_run(device: &Device, kernel: &Kernel) {
    let side = if device.gpu_info().is_some() { 1500 } else { 60 };
    let [mut a, b] =
        random(Task::Matmul(shape(side, side, side), Dtype::F32), Gaussian).inputs().clone();
    // Faint values, so that there are cells to repair, which are listed in no fixed order.
    (0..side).step_by(2).for_each(|k| a[(1, k)] *= 1e-9);
    let problem = Problem::product(a, b, Dtype::F32).unwrap();
    let mut job = Job::new(device, kernel, None, &problem).unwrap();
    let first = job.compute().unwrap();
    let verdict = job.verdict().unwrap();
    for _ in 0..3 {
        assert_same(&job.compute().unwrap(), &first);
        assert_eq!(job.verdict().unwrap(), verdict);
    }
}

fn the_main_job_stays_on_the_tensor_cores(device: &Device, kernel: &Kernel) {
    for from in [Uniform, Gaussian] {
        let problem = random(Task::Matmul(shape(4000, 4000, 4000), Dtype::F32), from);
        let mut job = Job::new(device, kernel, None, &problem).unwrap();
        let output = job.compute().unwrap();
        assert_eq!(output.size(), Size::new(4000, 4000));
        assert!(matches!(job.verdict().unwrap(), Some(Verdict::Repair(_))));
        let accuracy = verify::check(&problem, &output);
        // Fused multiply-adds in order give 1.1e-6.
        assert!(accuracy.mismatch.is_none() && accuracy.relative_error < 5e-7, "{accuracy:?}");
    }
}
