//! Errors lean neither way, and what was exact stays exact.

use rand::RngExt;
use warpsmith_base::{Dtype, Matrix};
use warpsmith_kernels::matmul::split::format::Tier::{Bf16x6, Fp16x3};
use warpsmith_lab::generate::Distribution;
use warpsmith_lab::verify;
use warpsmith_lab::workload::Workload;
use warpsmith_ops::Task;
use warpsmith_ops::catalog::{self, Kernel};
use warpsmith_runtime::Device;

use super::{Exact, exact_cells, run_in, wide};
use crate::harness::{On, Suite, assert_same, cases, compute};
use crate::inputs::{Rng, about, in_order, product, random, shape};

pub fn register(suite: &mut Suite, kernel: &'static Kernel) {
    cases!(suite, On::Both, kernel:
        sums_do_not_shrink,
        nor_do_they_where_one_side_has_few_digits,
        positive_sums_do_not_drift,
        whole_numbers_stay_exact,
        the_identity_changes_at_most_the_last_bit,
    );
    cases!(suite, On::Gpu, kernel: the_main_job_a_hundred_times_errs_less_than_a_plain_loop);
}

/// The share by which the output is too large, on the whole.
fn growth(workload: &Workload, output: &Matrix) -> f64 {
    let add = |(along, squares), Exact { cell, sum, .. }| {
        (along + (f64::from(output[cell]) - sum) * sum, squares + sum * sum)
    };
    let (along, squares) = exact_cells(workload).fold((0.0, 0.0), add);
    along / squares
}

fn sums_do_not_shrink(device: &Device, kernel: &'static Kernel) {
    // With nothing added back, they shrink by 4e-8 to 9e-8.
    let shape = shape(40, 60, 224);
    let plain = random(Task::Matmul(shape, Dtype::F32), Distribution::Gaussian);
    let [a, b] = plain.inputs();
    let scale = |k| wide(k) as f32;
    let wide =
        product(shape, |_, row, k| a[(row, k)] * scale(k), |_, k, col| b[(k, col)] / scale(k));
    for (workload, tier) in [(&plain, Fp16x3), (&wide, Bf16x6)] {
        let growth = growth(workload, &run_in(tier, device, kernel, workload).0);
        assert!(growth.abs() < 2e-8, "{tier:?}: {growth:e}");
    }
}

fn nor_do_they_where_one_side_has_few_digits(device: &Device, kernel: &'static Kernel) {
    // Signs, and weights that were stored as fp16. With nothing added back, they lose up to 8e-8.
    for shorten in [f32::signum, |x| half::f16::from_f32(x).to_f32()] {
        let value = |rng: &mut Rng, _, _| about(rng, 1.0);
        let workload = product(shape(40, 60, 224), value, |rng, _, _| shorten(about(rng, 1.0)));
        let growth = growth(&workload, &run_in(Fp16x3, device, kernel, &workload).0);
        assert!(growth.abs() < 3.5e-8, "{growth:e}");
    }
}

fn positive_sums_do_not_drift(device: &Device, kernel: &'static Kernel) {
    // Left to the tensor cores, whose additions all cut downwards, the error would be 1e-5. With
    // promotions alone they would shrink by 8e-8 to 2e-7.
    let positive = |rng: &mut Rng, _, _| rng.random::<f64>() as f32;
    let workload = product(shape(16, 16, 1500), positive, positive);
    let (output, _) = run_in(Fp16x3, device, kernel, &workload);
    let error = |output: &Matrix| verify::check(&workload, output).relative_error;
    assert!(error(&output) < error(&in_order(&workload)), "{}", error(&output));
    assert!(growth(&workload, &output).abs() < 4e-8, "{:e}", growth(&workload, &output));
}

fn whole_numbers_stay_exact(device: &Device, kernel: &'static Kernel) {
    // Every sum of magnitudes is below 2^24, and most use all of its bits.
    for (most_in_a, most_in_b, k) in
        [(255, 255, 250), (2048, 2048, 4), (100_000, 1, 160), (2, 40_000, 200)]
    {
        for is_signed in [false, true] {
            let whole = |rng: &mut Rng, most: i32| {
                rng.random_range(if is_signed { -most } else { most / 2 }..=most) as f32
            };
            let workload = product(
                shape(9, 20, k),
                |rng, _, _| whole(rng, most_in_a),
                |rng, _, _| whole(rng, most_in_b),
            );
            assert_same(&run_in(Fp16x3, device, kernel, &workload).0, &in_order(&workload));
        }
    }
    // Counts, with a large one in every line.
    let count = |rng: &mut Rng, k, large_at| {
        if k == large_at { 2049.0 } else { rng.random_range(0..20_u8).into() }
    };
    let workload =
        product(shape(9, 20, 64), |rng, _, k| count(rng, k, 0), |rng, k, _| count(rng, k, 1));
    assert_same(&run_in(Fp16x3, device, kernel, &workload).0, &in_order(&workload));
}

fn the_identity_changes_at_most_the_last_bit(device: &Device, kernel: &'static Kernel) {
    let workload =
        product(shape(45, 70, 70), |rng, _, _| about(rng, 1.0), |_, k, col| f32::from(k == col));
    let (output, breakdown) = run_in(Fp16x3, device, kernel, &workload);
    assert_eq!(breakdown.repaired, []);
    let pairs = output.values().iter().zip(workload.inputs()[0].values());
    assert!(pairs.map(|(x, y)| x.to_bits().abs_diff(y.to_bits())).all(|apart| apart <= 1));
}

fn the_main_job_a_hundred_times_errs_less_than_a_plain_loop(
    device: &Device,
    kernel: &'static Kernel,
) {
    let rotation = Distribution::named("rotation").unwrap();
    let first = random(Task::Matmul(shape(64, 1024, 1024), Dtype::F32), rotation);
    let outputs = [kernel, catalog::named("pipelined", None).unwrap()].map(|kernel| {
        let [a, b] = first.inputs();
        let rotate =
            |a, _| compute(device, kernel, &Workload::product(a, b.clone(), Dtype::F32).unwrap());
        (0..100).fold(a.clone(), rotate)
    });
    let errors = verify::errors_after(100, &first, &outputs);
    assert!(errors[0] < errors[1] / 2.0, "{errors:?}");
}
