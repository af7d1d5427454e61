//! Each range of values gets its tier, and keeps that tier's bound.

use rand::RngExt;
use warpsmith_base::{Dtype, Size};
use warpsmith_kernels::matmul::split::format::Tier::{Bf16x6, Fma, Fp16x3};
use warpsmith_lab::generate::{Class, Distribution};
use warpsmith_lab::job::Job;
use warpsmith_lab::verify;
use warpsmith_ops::Task;
use warpsmith_ops::catalog::{self, Kernel};
use warpsmith_runtime::Device;

use super::{SHAPE, SLICES, run_in, ten_to, tier_of, wide};
use crate::harness::{On, Suite, assert_emulated_exactly, assert_same, cases, compute};
use crate::inputs::{Rng, about, in_order, product, random, rng, shape, small_integers};

/// The cases that ask nothing of the pass before the product.
pub fn register_for_values(suite: &mut Suite, kernel: &'static Kernel) {
    cases!(suite, On::Both, kernel:
        lines_of_any_size_stay_in_fp16,
        rows_may_span_60_orders_of_magnitude,
        tiny_values_that_meet_huge_ones_go_straight_to_bf16,
        any_mix_of_exponents_keeps_the_bound_in_bf16,
        subnormals_keep_their_bits,
        values_may_be_near_the_largest_f32,
    );
    cases!(suite, On::Gpu, kernel: the_emulator_gives_the_same_bits_in_every_tier);
}

pub fn register(suite: &mut Suite, kernel: &'static Kernel) {
    register_for_values(suite, kernel);
    cases!(suite, On::Both, kernel:
        each_slice_has_scales_of_its_own,
        lines_too_long_to_hold_are_scaled_by_all_their_values,
        the_later_tiers_fill_the_layers_of_their_slices,
        each_tier_takes_several_tiles_and_leaves_no_trace,
    );
    cases!(suite, On::Gpu, kernel:
        the_main_job_stays_in_fp16,
        the_main_job_on_real_values_gets_its_tier,
    );
}

fn lines_of_any_size_stay_in_fp16(device: &Device, kernel: &'static Kernel) {
    let a = |rng: &mut Rng, row, _| about(rng, ten_to(row as f64 - 28.0));
    let b = |rng: &mut Rng, _, col| about(rng, ten_to(col as f64 / 2.0 - 18.0));
    assert_eq!(run_in(Fp16x3, device, kernel, &product(SHAPE, a, b)).1.repaired, []);
}

fn rows_may_span_60_orders_of_magnitude(device: &Device, kernel: &'static Kernel) {
    let wide = |rng: &mut Rng, _, _| {
        let exponent = rng.random_range(-30.0..30.0);
        about(rng, ten_to(exponent))
    };
    let plain = |rng: &mut Rng, _, _| about(rng, 1.0);
    for workload in [product(SHAPE, wide, plain), product(SHAPE, plain, wide)] {
        assert_eq!(run_in(Fp16x3, device, kernel, &workload).1.repaired, []);
    }
}

fn tiny_values_that_meet_huge_ones_go_straight_to_bf16(device: &Device, kernel: &'static Kernel) {
    let workload =
        product(SHAPE, |rng, _, k| about(rng, wide(k)), |rng, k, _| about(rng, 1.0 / wide(k)));
    assert!(!run_in(Bf16x6, device, kernel, &workload).1.is_second_attempt);
}

fn any_mix_of_exponents_keeps_the_bound_in_bf16(device: &Device, kernel: &'static Kernel) {
    // The exponents of two in A and in B. They reach the subnormals, in the values and in the sums,
    // and come near overflow.
    for (of_a, of_b, zeros, k) in [
        (-60.0..55.0, -60.0..55.0, 0.0, 17),
        (-149.0..30.0, -149.0..30.0, 0.0, 5),
        (-149.0..-40.0, -20.0..90.0, 0.5, 33),
        (-110.0..-50.0, -110.0..-50.0, 0.0, 9),
        (0.0..110.0, -100.0..0.0, 0.8, 70),
    ] {
        let value = |rng: &mut Rng, exponents: &std::ops::Range<f64>| {
            let size = rng.random_range(exponents.clone()).exp2();
            if rng.random_bool(zeros) { 0.0 } else { about(rng, size) }
        };
        let workload =
            product(shape(30, 40, k), |rng, _, _| value(rng, &of_a), |rng, _, _| value(rng, &of_b));
        run_in(Bf16x6, device, kernel, &workload);
    }
}

fn each_slice_has_scales_of_its_own(device: &Device, kernel: &'static Kernel) {
    // Under one scale for each line, half of all values would underflow.
    let size = |k| if k < 512 { 1e-9 } else { 1e9 };
    let (a, b) = (
        |rng: &mut Rng, _, k| about(rng, size(k)),
        |rng: &mut Rng, k, _| about(rng, 1.0 / size(k)),
    );
    assert_eq!(run_in(Fp16x3, device, kernel, &product(shape(10, 70, 1024), a, b)).1.repaired, []);
}

fn subnormals_keep_their_bits(device: &Device, kernel: &'static Kernel) {
    for (a, b, tier) in [
        (1e-38, 1e30, Fp16x3),
        (1e-41, 1e30, Bf16x6),
        (1e30, 1e-44, Bf16x6),
        (1e-20, 1e-20, Fp16x3),
        (1e-41, 1.0, Bf16x6),
        (1e-40, 1e-40, Bf16x6),
    ] {
        let workload = product(SHAPE, |rng, _, _| about(rng, a), |rng, _, _| about(rng, b));
        run_in(tier, device, kernel, &workload);
    }
}

fn values_may_be_near_the_largest_f32(device: &Device, kernel: &'static Kernel) {
    let small = |rng: &mut Rng, _, _| about(rng, 1e-6);
    for (share, tier) in [(1.0, Fma), (2.0, Fma), (4.0, Fma), (64.0, Fp16x3)] {
        let largest = f32::MAX / share;
        let huge = |rng: &mut Rng, i, j| if i == j { largest } else { about(rng, largest.into()) };
        for workload in [product(SHAPE, huge, small), product(SHAPE, small, huge)] {
            let (output, _) = run_in(tier, device, kernel, &workload);
            assert!(output.values().iter().all(|x| x.is_finite()));
        }
    }
}

fn lines_too_long_to_hold_are_scaled_by_all_their_values(device: &Device, kernel: &'static Kernel) {
    // Even a slice is too long. Missed by the scale, its last value would overflow fp16.
    let (depth, shape) = (4224, shape(3, 5, SLICES * 4224));
    let value = |rng: &mut Rng, k| about(rng, if k % depth == depth - 1 { 100.0 } else { 1.0 });
    let workload = product(shape, |rng, _, k| value(rng, k), |rng, k, _| value(rng, k));
    assert_eq!(run_in(Fp16x3, device, kernel, &workload).1.repaired, []);
}

fn the_later_tiers_fill_the_layers_of_their_slices(device: &Device, kernel: &'static Kernel) {
    let shape = shape(10, 70, 1000);
    let workload =
        product(shape, |rng, _, k| about(rng, wide(k)), |rng, k, _| about(rng, 1.0 / wide(k)));
    run_in(Bf16x6, device, kernel, &workload);
    let a = |rng: &mut Rng, row, k| about(rng, if (row, k) == (3, 900) { 1e38 } else { 1.0 });
    let workload = product(shape, a, |rng, _, _| about(rng, 1.0));
    assert_eq!(run_in(Fma, device, kernel, &workload).1.kernel, "block-sliced");
}

fn each_tier_takes_several_tiles_and_leaves_no_trace(device: &Device, kernel: &'static Kernel) {
    let shape =
        if device.gpu_info().is_some() { shape(2400, 2100, 70) } else { shape(260, 260, 9) };
    let plain = small_integers(shape, Dtype::F32);
    // Powers of two leave the sums exact.
    let rescaled = |of_a: fn(usize) -> i32, of_b: fn(usize) -> i32| {
        let [a, b] = plain.inputs();
        product(
            shape,
            |_, row, k| a[(row, k)] * 2f32.powi(of_a(k)),
            |_, k, col| b[(k, col)] * 2f32.powi(of_b(k)),
        )
    };
    let (wide, huge) =
        (rescaled(|k| k as i32 % 2 * 60, |k| k as i32 % 2 * -60), rescaled(|_| 124, |_| -20));
    // The same scratch memory serves all, and each breakdown must be that of its own call.
    let mut job = Job::new(device, kernel, None, &plain).unwrap();
    for (workload, tier) in [(&huge, Fma), (&wide, Bf16x6), (&plain, Fp16x3)] {
        job.switch_to(workload);
        assert_same(&job.compute().unwrap(), &in_order(workload));
        assert_eq!(tier_of(&job.breakdown().unwrap().unwrap()), tier);
    }
}

fn the_emulator_gives_the_same_bits_in_every_tier(device: &Device, kernel: &'static Kernel) {
    for from in Distribution::all() {
        let workload = random(Task::Matmul(shape(45, 70, 175), Dtype::F32), from);
        if from.name() == "nan" || from.name() == "infinity" {
            // A NaN's bits are its maker's choice.
            let emulated = compute(&Device::emulator(), kernel, &workload);
            assert_same(&compute(device, kernel, &workload), &emulated);
        } else {
            assert_emulated_exactly(device, kernel, &workload);
        }
    }
}

fn the_main_job_stays_in_fp16(device: &Device, kernel: &'static Kernel) {
    for from in [Distribution::Uniform, Distribution::Gaussian] {
        let workload = random(Task::Matmul(shape(4000, 4000, 4000), Dtype::F32), from);
        let mut job = Job::new(device, kernel, None, &workload).unwrap();
        let output = job.compute().unwrap();
        assert_eq!(output.size(), Size::new(4000, 4000));
        assert_eq!(job.breakdown().unwrap().unwrap().fp16x3, 1.0);
        let accuracy = verify::check(&workload, &output);
        // Fused multiply-adds in order give 1.1e-6.
        assert!(accuracy.mismatch.is_none() && accuracy.relative_error < 3e-7, "{accuracy:?}");
    }
}

fn the_main_job_on_real_values_gets_its_tier(device: &Device, kernel: &'static Kernel) {
    let (mut rng, naive) = (rng(), catalog::named("naive", None).unwrap());
    for from in Distribution::all().filter(|from| from.class() != Class::Hostile) {
        let [m, n, k] = [(); 3].map(|()| rng.random_range(1800..2300));
        let workload = random(Task::Matmul(shape(m, n, k), Dtype::F32), from);
        let mut job = Job::new(device, kernel, None, &workload).unwrap();
        let accuracy = verify::check(&workload, &job.compute().unwrap());
        assert!(accuracy.mismatch.is_none(), "{from}: {accuracy:?}");
        if accuracy.relative_error >= 4e-7 {
            // Where the sums cancel, f32 itself does no better.
            let plain = verify::check(&workload, &compute(device, naive, &workload));
            assert!(accuracy.relative_error <= plain.relative_error, "{from}: {accuracy:?}");
        }
        let tier = if from.class() == Class::Wide { Bf16x6 } else { Fp16x3 };
        assert_eq!(tier_of(&job.breakdown().unwrap().unwrap()), tier, "{from}");
    }
}
