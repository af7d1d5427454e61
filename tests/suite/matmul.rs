//! What every matmul kernel must do.

use rand::RngExt;
use warpsmith::catalog::{Kernel, kernels_of};
use warpsmith::generate::Distribution::{Gaussian, Uniform};
use warpsmith::job::Job;
use warpsmith::problem::{Op, Task};
use warpsmith_device::Dim3;
use warpsmith_runtime::Device;

use crate::harness::{
    On, Suite, assert_emulated_exactly, assert_same, assert_verified, cases, compute,
};
use crate::inputs::{Rng, about, in_order, product, random, rng, shape, small_integers};

pub fn register(suite: &mut Suite) {
    for kernel in kernels_of(Op::Matmul) {
        cases!(suite, On::Both, kernel:
            partial_tiles_are_computed_exactly,
            zero_sides_give_zeros_or_nothing,
            random_shapes_are_verified,
            nan_and_infinity_land_where_naive_puts_them,
            overflow_lands_where_naive_puts_it,
        );
        cases!(suite, On::Gpu, kernel:
            a_side_may_need_more_than_65535_blocks,
            long_sums_are_verified,
            the_emulator_gives_the_same_bits,
        );
        if !kernel.name.starts_with("split") {
            cases!(suite, On::Both, kernel: adds_in_the_order_of_k);
        }
        if kernel.info.block.is_none() {
            cases!(suite, On::Both, kernel: takes_any_block);
        }
    }
}

fn partial_tiles_are_computed_exactly(device: &Device, kernel: &Kernel) {
    // Unequal odd sides expose swapped axes and ragged edges. Even ones allow wide accesses.
    for shape in [
        shape(1, 1, 1),
        shape(33, 71, 19),
        shape(129, 257, 35),
        shape(128, 256, 64),
        shape(6, 10, 12),
    ] {
        let problem = small_integers(shape);
        assert_same(&compute(device, kernel, &problem), &in_order(&problem));
    }
}

fn zero_sides_give_zeros_or_nothing(device: &Device, kernel: &Kernel) {
    for shape in
        [shape(0, 5, 3), shape(5, 0, 3), shape(5, 3, 0), shape(0, 0, 0), shape(0, 1 << 40, 0)]
    {
        let output = compute(device, kernel, &small_integers(shape));
        assert_eq!(output.values(), vec![0.0; shape.m * shape.n], "{shape:?}");
    }
}

fn random_shapes_are_verified(device: &Device, kernel: &Kernel) {
    let (longest, mut rng) = (if device.gpu_info().is_some() { 700 } else { 90 }, rng());
    for from in [Uniform, Gaussian].repeat(4) {
        let [m, n, k] = [(); 3].map(|()| rng.random_range(1..longest));
        let problem = random(Task::Matmul(shape(m, n, k)), from);
        assert_verified(&problem, &compute(device, kernel, &problem));
    }
}

fn long_sums_are_verified(device: &Device, kernel: &Kernel) {
    let shape = shape(40, 50, 100_000);
    for problem in
        [random(Task::Matmul(shape), Uniform), product(shape, |_, _, _| 0.1, |_, _, _| 0.3)]
    {
        assert_verified(&problem, &compute(device, kernel, &problem));
    }
}

fn a_side_may_need_more_than_65535_blocks(device: &Device, kernel: &Kernel) {
    // No tile is longer than 256.
    let long = 256 * 65_536 + 3;
    for shape in [shape(long, 3, 2), shape(3, long, 2), shape(2, 3, long / 4)] {
        let problem = random(Task::Matmul(shape), Uniform);
        assert_verified(&problem, &compute(device, kernel, &problem));
    }
}

fn nan_and_infinity_land_where_naive_puts_them(device: &Device, kernel: &Kernel) {
    // Infinity meets a zero, its own negative and plain numbers. The last sits at a ragged edge.
    let a = |rng: &mut Rng, row, k| match (row, k) {
        (2, 5) | (3, 0) | (36, 18) => f32::INFINITY,
        (3, 9) => f32::NEG_INFINITY,
        (20, 11) => f32::NAN,
        _ => about(rng, 1.0),
    };
    let b = |rng: &mut Rng, k, col| if (k, col) == (5, 4) { 0.0 } else { about(rng, 1.0) };
    let in_a = product(shape(37, 41, 19), a, b);
    let in_b =
        product(shape(41, 37, 19), |rng, row, k| b(rng, k, row), |rng, k, col| a(rng, col, k));
    for problem in [in_a, in_b] {
        let output = compute(device, kernel, &problem);
        assert_same(&output, &in_order(&problem));
        assert_verified(&problem, &output);
    }
}

fn overflow_lands_where_naive_puts_it(device: &Device, kernel: &Kernel) {
    // Partial sums pass f32::MAX in some cells and not in others.
    let problem =
        product(shape(20, 30, 40), |rng, _, _| about(rng, 1e19), |rng, _, _| about(rng, 1e19));
    let (output, expected) = (compute(device, kernel, &problem), in_order(&problem));
    assert!(expected.values().iter().any(|x| x.is_infinite()));
    assert!(expected.values().iter().any(|x| x.is_finite()));
    assert_same(&output, &expected);
    assert_verified(&problem, &output);
}

fn adds_in_the_order_of_k(device: &Device, kernel: &Kernel) {
    let problem = random(Task::Matmul(shape(35, 37, 101)), Gaussian);
    assert_same(&compute(device, kernel, &problem), &in_order(&problem));
}

fn takes_any_block(device: &Device, kernel: &Kernel) {
    // The last needs more than 65,535 blocks along y, so its grid continues along z.
    let cases =
        [((7, 5), shape(23, 19, 6)), ((1024, 1), shape(3, 1500, 2)), ((1, 1), shape(65_537, 2, 3))];
    for ((x, y), shape) in cases {
        let problem = small_integers(shape);
        let mut job = Job::new(device, kernel, Some(Dim3::xy(x, y)), &problem).unwrap();
        assert_eq!(job.launch().block, Dim3::xy(x, y));
        assert_same(&job.compute().unwrap(), &in_order(&problem));
    }
}

fn the_emulator_gives_the_same_bits(device: &Device, kernel: &Kernel) {
    let shape = shape(45, 70, 175);
    for problem in [random(Task::Matmul(shape), Gaussian), small_integers(shape)] {
        assert_emulated_exactly(device, kernel, &problem);
    }
}
