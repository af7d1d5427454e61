//! Zeros, NaN and infinity cost nothing, and give what IEEE arithmetic gives.

use rand::RngExt;
use warpsmith_kernels::matmul::split::format::Tier::{Bf16x6, Fp16x3};
use warpsmith_lab::workload::Workload;
use warpsmith_ops::catalog::Kernel;
use warpsmith_runtime::Device;

use super::{Exact, SHAPE, exact_cells, run_in, run_with, wide};
use crate::harness::{On, Suite, cases, tiles_of};
use crate::inputs::{Rng, about, product, shape};

pub fn register(suite: &mut Suite, kernel: &'static Kernel) {
    cases!(suite, On::Both, kernel:
        exact_zeros_need_no_repair,
        lines_that_interleave_raise_no_alarm,
        steps_of_zeros_are_skipped,
        the_overhang_of_the_last_slice_is_no_part_of_the_product,
        a_tile_may_have_no_step_at_all,
        every_tile_skips_its_own_steps_however_its_cluster_stands,
        nan_and_infinity_stay_on_the_tensor_cores,
        a_step_of_zeros_is_taken_if_it_meets_infinity,
    );
}

fn exact_zeros_need_no_repair(device: &Device, kernel: &'static Kernel) {
    // Whether a row of A, or a column of B, has a value at some k.
    type Support = fn(usize, usize) -> bool;
    let padding: Support = |line, _| line % 2 == 1;
    let stripes: Support = |line, k| (line + k) % 2 == 0;
    let (head, tail): (Support, Support) = (|line, k| k < line + 3, |line, k| k >= line);
    for (of_a, of_b) in [(padding, padding), (stripes, stripes), (head, tail)] {
        // Every line that has values has one that underflows.
        let value =
            |rng: &mut Rng, has: Support, line, k| match (0..k).filter(|&k| has(line, k)).count() {
                _ if !has(line, k) => 0.0,
                1 => 1e-9,
                _ => rng.random_range(0.5..1.0),
            };
        let workload = product(
            SHAPE,
            |rng, row, k| value(rng, of_a, row, k),
            |rng, k, col| value(rng, of_b, col, k),
        );
        let (_, breakdown) = run_in(Fp16x3, device, kernel, &workload);
        let zeros = Vec::from_iter(exact_cells(&workload).filter(|exact| exact.magnitude == 0.0));
        assert!(zeros.len() > 1000);
        assert!(!zeros.iter().any(|zero| breakdown.repaired.contains(&zero.cell)), "{breakdown:?}");
    }
}

fn lines_that_interleave_raise_no_alarm(device: &Device, kernel: &'static Kernel) {
    for (stride, width) in [(2, 1), (8, 1), (32, 1), (2, 4), (4, 8)] {
        // A line's first value is large, and all its others underflow.
        let value = |rng: &mut Rng, line: usize, k: usize| match k / width % stride {
            residue if residue != line % stride => 0.0,
            _ => about(rng, if k == line % stride * width { 1.0 } else { 1e-9 }),
        };
        let workload = product(shape(45, 70, 150), value, |rng, k, col| value(rng, col, k));
        assert_eq!(run_in(Fp16x3, device, kernel, &workload).1.repaired, []);
    }
}

/// A product in which A has values in the steps that `in_a` names, and B in those of `in_b`.
fn with_steps(
    k: usize,
    is_wide: bool,
    in_a: fn(usize) -> bool,
    in_b: fn(usize) -> bool,
) -> Workload {
    let size = |k| if is_wide { wide(k) } else { 1.0 };
    let a = |rng: &mut Rng, _, k| if in_a(k / 32) { about(rng, size(k)) } else { 0.0 };
    let b = |rng: &mut Rng, k, _| if in_b(k / 32) { about(rng, 1.0 / size(k)) } else { -0.0 };
    product(shape(10, 70, k), a, b)
}

fn steps_of_zeros_are_skipped(device: &Device, kernel: &'static Kernel) {
    // In the emulator, a slice has more steps than a word has bits.
    for (is_wide, tier) in [(false, Fp16x3), (true, Bf16x6)] {
        let workload = with_steps(4608, is_wide, |step| step % 3 == 1, |step| step % 48 >= 42);
        let (_, breakdown) = run_in(tier, device, kernel, &workload);
        assert!((breakdown.skipped - 23.0 / 24.0).abs() < 0.01, "{breakdown:?}");
    }
}

fn the_overhang_of_the_last_slice_is_no_part_of_the_product(
    device: &Device,
    kernel: &'static Kernel,
) {
    // A prime number of steps fills no equal slices.
    let workload = with_steps(13 * 32, false, |step| step != 2, |_| true);
    assert_eq!(run_in(Fp16x3, device, kernel, &workload).1.skipped, 1.0 / 13.0);
}

fn a_tile_may_have_no_step_at_all(device: &Device, kernel: &'static Kernel) {
    // Blocks on the diagonal, one of whose steps has a single value, in the last line of a tile.
    let side = if device.gpu_info().is_some() { 3000 } else { 520 };
    let value = |rng: &mut Rng, line: usize, k: usize| {
        let is_there = line / 256 % 3 == k / 32 || (line, k) == (255, 95);
        if is_there { about(rng, 1.0) } else { 0.0 }
    };
    let workload = product(shape(side, side, 96), value, |rng, k, col| value(rng, col, k));
    assert!(run_in(Fp16x3, device, kernel, &workload).1.skipped > 0.7);
}

fn every_tile_skips_its_own_steps_however_its_cluster_stands(
    device: &Device,
    kernel: &'static Kernel,
) {
    // No line has a value in the first step, and each tile of lines lacks another.
    let value = |rng: &mut Rng, line: usize, k: usize| {
        if k / 32 == 0 || k / 32 == 1 + line / 128 { 0.0 } else { about(rng, 1.0) }
    };
    for (m, n) in [(9, 260), (260, 9)] {
        let workload = product(shape(m, n, 160), value, |rng, k, col| value(rng, col, k));
        for options in tiles_of(device, kernel) {
            let (_, by) = run_with(options, device, kernel, &workload);
            assert!(by.fp16x3 > 0.4 && (0.4..0.6).contains(&by.skipped), "{by:?}");
        }
    }
}

fn nan_and_infinity_stay_on_the_tensor_cores(device: &Device, kernel: &'static Kernel) {
    for (is_wide, tier) in [(false, Fp16x3), (true, Bf16x6)] {
        // Infinity meets zeros, values that underflow to nothing, whole numbers, which have no lo,
        // and its own kind.
        let value = |rng: &mut Rng, size: f64| match rng.random_range(0..600) {
            0 => f32::NAN,
            1..4 => f32::INFINITY,
            4..7 => f32::NEG_INFINITY,
            7..60 => 0.0,
            60..120 => about(rng, 1e-28 * size),
            120..200 if !is_wide => about(rng, 4.0).round(),
            _ => about(rng, size),
        };
        let size = |k| if is_wide { wide(k).sqrt() } else { 1.0 };
        let workload =
            product(SHAPE, |rng, _, k| value(rng, size(k)), |rng, k, _| value(rng, 1.0 / size(k)));
        let (output, breakdown) = run_in(tier, device, kernel, &workload);
        assert_eq!(breakdown.repaired, []);
        let count = |is: fn(f32) -> bool| output.values().iter().filter(|&&x| is(x)).count();
        assert!(
            [f32::is_nan, f32::is_infinite, f32::is_finite]
                .map(count)
                .iter()
                .all(|&count| count > 200)
        );
    }
}

fn a_step_of_zeros_is_taken_if_it_meets_infinity(device: &Device, kernel: &'static Kernel) {
    for in_a in [false, true] {
        let [full, gaps]: [fn(usize) -> bool; 2] = [|_| true, |step| step != 1];
        let (of_a, of_b) = if in_a { (full, gaps) } else { (gaps, full) };
        let [mut a, mut b] = with_steps(96, false, of_a, of_b).inputs().clone();
        *(if in_a { &mut a[(3, 40)] } else { &mut b[(40, 3)] }) = f32::INFINITY;
        let workload = Workload::product(a, b, kernel.dtype).unwrap();
        let (output, _) = run_in(Fp16x3, device, kernel, &workload);
        for Exact { cell: cell @ (row, col), .. } in exact_cells(&workload) {
            assert_eq!(output[cell].is_nan(), if in_a { row } else { col } == 3, "{cell:?}");
        }
    }
}
