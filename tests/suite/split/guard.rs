//! The guard lets no cell through that underflow has spoilt, and raises no false alarm.

use rand::RngExt;
use warpsmith_base::Dtype;
use warpsmith_kernels::matmul::split::format::Tier::{Bf16x6, Fp16x3};
use warpsmith_lab::generate::Distribution;
use warpsmith_lab::job::Job;
use warpsmith_lab::verify;
use warpsmith_lab::workload::Workload;
use warpsmith_ops::Task;
use warpsmith_ops::catalog::Kernel;
use warpsmith_runtime::Device;

use super::{Exact, SHAPE, SLICES, UNIT, exact_cells, run_in, ten_to};
use crate::harness::{On, Suite, assert_same, cases};
use crate::inputs::{Rng, about, in_order, product, random, shape};

pub fn register(suite: &mut Suite, kernel: &'static Kernel) {
    cases!(suite, On::Both, kernel:
        losses_that_all_lean_one_way_keep_the_bound,
        any_mix_of_exponents_keeps_the_bound_in_fp16,
        values_that_meet_zeros_hide_no_other_loss,
        no_term_vouches_for_another_slice,
        a_few_uncertified_cells_are_repaired,
        a_cell_may_be_repaired_in_several_slices,
        too_many_that_the_probes_missed_go_to_bf16,
        sums_that_cancel_raise_no_alarm,
        real_values_raise_no_alarm,
        differences_are_as_accurate_as_in_a_plain_loop,
        a_matrix_times_its_inverse_is_no_product_of_differences,
        repairs_give_the_same_bits_on_every_run,
    );
}

/// Few enough cells that all can be repaired, so that the next tier cannot hide a miss.
const REPAIRABLE: (usize, usize) = (8, 8);

/// The worst case of the guard's bound. Every underflowing value loses all that it can, toward
/// zero, and meets the largest partner. One term vouches for the cell, and crosses the guard's
/// threshold.
fn losses_that_all_lean_one_way_keep_the_bound(device: &Device, kernel: &'static Kernel) {
    let ((m, n), mut worst) = (REPAIRABLE, 0f64);
    for (k, tiny) in [(3, 0.99), (20, 0.99), (64, 2.99), (100, 1e-3)] {
        // As scaled, these are multiples of half of fp16's least step.
        let tiny = tiny * 2f32.powi(-25 - 14);
        let loud = |_, k| if k == 0 { 1.0 } else { tiny };
        let quiet = |cell: usize, k| if k == 0 { (-3.0 * cell as f32 - 6.5).exp2() } else { 1.0 };
        let row = |row: usize| (row as f32 / m as f32 * 3.0).exp2();
        let in_a = product(
            shape(m, n, k),
            |_, i, k| loud(i, k) * if k == 0 { row(i) } else { 1.0 },
            |_, k, j| quiet(j, k),
        );
        let in_b = product(
            shape(n, m, k),
            |_, j, k| quiet(j, k),
            |_, k, i| loud(i, k) * if k == 0 { row(i) } else { 1.0 },
        );
        for workload in [in_a, in_b] {
            let (output, breakdown) = run_in(Fp16x3, device, kernel, &workload);
            assert!((1..m * n).contains(&breakdown.repaired.len()), "{breakdown:?}");
            let error =
                |Exact { cell, sum, magnitude }| (f64::from(output[cell]) - sum).abs() / magnitude;
            worst = exact_cells(&workload).map(error).fold(worst, f64::max);
        }
    }
    // Or else these inputs would not show that the guard may let through no more than it does.
    assert!(worst > 16.0 * UNIT, "{}", worst / UNIT);
}

fn any_mix_of_exponents_keeps_the_bound_in_fp16(device: &Device, kernel: &'static Kernel) {
    let ((m, n), mut repaired) = (REPAIRABLE, 0);
    // Spans on both sides of the point where values underflow, with and without zeros between.
    let cases = [
        (4.0, 0.0, 1),
        (5.5, 0.0, 2),
        (6.0, 0.5, 9),
        (8.0, 0.0, 40),
        (13.0, 0.9, 70),
        (11.0, 0.3, 3),
        (16.0, 0.0, 6),
        (25.0, 0.6, 100),
    ];
    for (span, zeros, k) in cases {
        let value = |rng: &mut Rng, _, _| {
            let exponent = rng.random_range(0.0..span);
            if rng.random_bool(zeros) { 0.0 } else { about(rng, ten_to(-exponent)) }
        };
        let (_, breakdown) = run_in(Fp16x3, device, kernel, &product(shape(m, n, k), value, value));
        assert!(breakdown.fp16x3 > 0.2, "{breakdown:?}");
        repaired += breakdown.repaired.len();
    }
    assert!(repaired > 20, "{repaired}");
}

fn values_that_meet_zeros_hide_no_other_loss(device: &Device, kernel: &'static Kernel) {
    // Row i has i underflowing values after its peak. Column j has a single one, at k = j + 1. The
    // last value of each keeps their spans together.
    let (m, n) = REPAIRABLE;
    let loud = |rng: &mut Rng, i, k| match k {
        0 => 1.0,
        _ if k <= i => about(rng, 1e-12),
        _ => 0.0,
    };
    let quiet = |_: &mut Rng, j, k| f32::from(k == j + 1 || k == 20);
    let spoilt = Vec::from_iter((0..m).flat_map(|i| (0..i).map(move |j| (i, j))));
    let in_a = product(shape(m, n, 21), loud, |rng, k, j| quiet(rng, j, k));
    let repaired = run_in(Fp16x3, device, kernel, &in_a).1.repaired;
    assert_eq!(repaired, spoilt);
    let in_b = product(shape(n, m, 21), quiet, |rng, k, i| loud(rng, i, k));
    assert_eq!(run_in(Fp16x3, device, kernel, &in_b).1.repaired.len(), spoilt.len());
}

fn no_term_vouches_for_another_slice(device: &Device, kernel: &'static Kernel) {
    // In the first slice the row is too small to have a peak, and all of it underflows. A later
    // term would look huge in that slice's scale.
    let shape = shape(1, 1, 320);
    let a = |_: &mut Rng, _, k| match k {
        1..128 => f32::from_bits(63),
        _ => 4.0 * f32::from(k == 255),
    };
    let b = |_: &mut Rng, k, _| match k {
        0 => 2f32.powi(89),
        1..128 => 0.99 * 2f32.powi(50),
        _ => 2f32.powi(-74) * f32::from(k == 255),
    };
    assert_eq!(run_in(Fp16x3, device, kernel, &product(shape, a, b)).1.repaired, [(0, 0)]);
}

fn a_few_uncertified_cells_are_repaired(device: &Device, kernel: &'static Kernel) {
    // One huge value makes the rest of row 9 vanish, and in three columns it meets a zero.
    let a = |rng: &mut Rng, row, k| about(rng, if (row, k) == (9, 4) { 1e20 } else { 1.0 });
    let b = |rng: &mut Rng, k, col| {
        if k == 4 && [0, 33, 69].contains(&col) { 0.0 } else { about(rng, 1.0) }
    };
    // With the second k, a lane of the repair has several terms, and other slices have nothing to
    // repair.
    for shape in [SHAPE, shape(10, 70, 600)] {
        let (_, breakdown) = run_in(Fp16x3, device, kernel, &product(shape, a, b));
        assert_eq!(breakdown.repaired, [(9, 0), (9, 33), (9, 69)]);
    }
}

fn a_cell_may_be_repaired_in_several_slices(device: &Device, kernel: &'static Kernel) {
    // Row 9 has a huge value in every step, and column 33 a zero for each.
    let a = |_: &mut Rng, row, k| if (row, k % 32) == (9, 4) { 1e20 } else { 1.0 };
    let b =
        |rng: &mut Rng, k, col| if (k % 32, col) == (4, 33) { 0.0 } else { about(rng, 1.0).abs() };
    let shape = shape(10, 70, 1024);
    assert_eq!(
        run_in(Fp16x3, device, kernel, &product(shape, a, b)).1.repaired,
        vec![(9, 33); SLICES]
    );
}

fn too_many_that_the_probes_missed_go_to_bf16(device: &Device, kernel: &'static Kernel) {
    // All of one row is spoilt, and has more cells than the list.
    let a = |rng: &mut Rng, row, k| about(rng, if (row, k) == (9, 4) { 1e20 } else { 1.0 });
    let b = |rng: &mut Rng, k, _| if k == 4 { 0.0 } else { about(rng, 1.0) };
    assert!(run_in(Bf16x6, device, kernel, &product(SHAPE, a, b)).1.is_second_attempt);
}

fn sums_that_cancel_raise_no_alarm(device: &Device, kernel: &'static Kernel) {
    // The ordinary terms of every sum cancel in pairs, and every line has values that underflow.
    let value = |rng: &mut Rng, k: usize, sign: f32| {
        if k < 40 { sign * (1 + k / 2) as f32 } else { about(rng, 1e-9) }
    };
    let workload = product(
        SHAPE,
        |rng, _, k| value(rng, k, 1.0),
        |rng, k, _| value(rng, k, [1.0, -1.0][k % 2]),
    );
    assert_eq!(run_in(Fp16x3, device, kernel, &workload).1.repaired, []);
}

fn real_values_raise_no_alarm(device: &Device, kernel: &'static Kernel) {
    for name in ["gelu", "softmax", "causal", "scaled-columns", "kernel", "orthogonal"] {
        let from = Distribution::named(name).unwrap();
        let workload = random(Task::Matmul(shape(50, 60, 200), Dtype::F32), from);
        assert!(run_in(Fp16x3, device, kernel, &workload).1.repaired.len() <= 1, "{name}");
    }
}

fn differences_are_as_accurate_as_in_a_plain_loop(device: &Device, kernel: &'static Kernel) {
    let kind = |name| {
        random(Task::Matmul(shape(100, 40, 100), Dtype::F32), Distribution::named(name).unwrap())
    };
    // The durations between two times of day, and the same with the spiky lines in B.
    let time = |rng: &mut Rng, k| rng.random_range(0.0..100.0) + [8e4, 0.0][usize::from(k >= 2)];
    let weight = |k| [-1.0, 1.0].get(k).copied().unwrap_or(0.0);
    let in_a = product(SHAPE, |rng, _, k| time(rng, k), |_, k, _| weight(k));
    let in_b = product(SHAPE, |_, _, k| weight(k), |rng, k, _| time(rng, k));
    for workload in [kind("differences"), kind("cancelling"), in_a, in_b] {
        let (output, breakdown) = run_in(Bf16x6, device, kernel, &workload);
        assert!(!breakdown.is_second_attempt);
        let error = |output| verify::check(&workload, output).relative_error;
        let (ours, of_loop) = (error(&output), error(&in_order(&workload)));
        assert!(ours <= of_loop.max(3e-7), "{ours:e} against {of_loop:e}");
    }
}

fn a_matrix_times_its_inverse_is_no_product_of_differences(
    device: &Device,
    kernel: &'static Kernel,
) {
    // To first order, the inverse of I + E is I - E.
    let near_identity = |sign: f32| {
        move |_: &mut Rng, i, j| if i == j { 1.0 } else { sign * 1e-4 * (1 + (i + j) % 7) as f32 }
    };
    run_in(
        Fp16x3,
        device,
        kernel,
        &product(shape(60, 60, 60), near_identity(1.0), near_identity(-1.0)),
    );
}

fn repairs_give_the_same_bits_on_every_run(device: &Device, kernel: &'static Kernel) {
    let side = if device.gpu_info().is_some() { 1500 } else { 60 };
    let task = Task::Matmul(shape(side, side, side), Dtype::F32);
    let [mut a, mut b] = random(task, Distribution::Gaussian).inputs().clone();
    // Half of a row is to be repaired, and its cells are listed in no fixed order.
    a[(1, 0)] = 1e15;
    (0..side).step_by(2).for_each(|col| b[(0, col)] = 0.0);
    let workload = Workload::product(a, b, Dtype::F32).unwrap();
    let mut job = Job::new(device, kernel, None, &workload).unwrap();
    let first = job.compute().unwrap();
    let breakdown = job.breakdown().unwrap().unwrap();
    assert!(breakdown.repaired.len() >= side / 2, "{breakdown:?}");
    for _ in 0..3 {
        assert_same(&job.compute().unwrap(), &first);
        assert_eq!(job.breakdown().unwrap().unwrap(), breakdown);
    }
}
