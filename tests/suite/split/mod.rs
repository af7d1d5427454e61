//! What the split kernels promise beyond the others: docs/accuracy.md, case by case.

mod drift;
mod guard;
mod kinds;
mod ranges;
mod zeros;

use warpsmith_base::Matrix;
use warpsmith_kernels::matmul::split::format::Tier;
use warpsmith_lab::job::Job;
use warpsmith_lab::workload::Workload;
use warpsmith_ops::catalog::{self, Kernel};
use warpsmith_ops::{Breakdown, Options, Plan, Problem, Shape};
use warpsmith_runtime::Device;

use crate::harness::{Suite, assert_same, assert_verified, tiles_of};
use crate::inputs::{in_order, shape};

/// It has a single tier, which serves all values.
const FUSED: &str = "split-fused";
/// Those of a sum of 256 terms or more.
const SLICES: usize = 2;
const SHAPE: Shape = shape(45, 70, 75);

pub fn register(suite: &mut Suite) {
    for kernel in ["split-mma", "split-wgmma"].map(|name| catalog::named(name, None).unwrap()) {
        for register in
            [ranges::register, guard::register, zeros::register, drift::register, kinds::register]
        {
            register(suite, kernel);
        }
    }
    let fused = catalog::named(FUSED, None).unwrap();
    for register in [ranges::register_for_values, drift::register, kinds::register] {
        register(suite, fused);
    }
}

/// The tier that gave a result.
fn tier_of(breakdown: &Breakdown) -> Tier {
    match breakdown {
        Breakdown { kernel: "pipelined" | "block-sliced", .. } => Tier::Fma,
        Breakdown { bf16x6: 0.0, .. } => Tier::Fp16x3,
        _ => Tier::Bf16x6,
    }
}

/// Runs the kernel, which must take that `tier`, and holds each cell to the tier's bound.
#[track_caller]
fn run_in(
    tier: Tier,
    device: &Device,
    kernel: &'static Kernel,
    workload: &Workload,
) -> (Matrix, Breakdown) {
    let (output, breakdown) = run_within_bound(device, kernel, workload);
    let tier = if kernel.name == FUSED { Tier::Bf16x6 } else { tier };
    assert_eq!(tier_of(&breakdown), tier, "{breakdown:?}");
    (output, breakdown)
}

/// Runs the kernel, and holds each cell to the bound that the docs state for the tier that it took.
#[track_caller]
fn run_within_bound(
    device: &Device,
    kernel: &'static Kernel,
    workload: &Workload,
) -> (Matrix, Breakdown) {
    // The emulator is too slow for all tiles, and so is a large reference. `general` has the others.
    let mut tiles = tiles_of(device, kernel);
    tiles.truncate(if device.gpu_info().is_some() && workload.task().flops() < 1e8 {
        usize::MAX
    } else {
        1
    });
    let run = |tile| run_with(Options { slices: Some(SLICES), ..tile }, device, kernel, workload);
    Vec::from_iter(tiles.into_iter().map(run)).swap_remove(0)
}

#[track_caller]
fn run_with(
    options: Options,
    device: &Device,
    kernel: &'static Kernel,
    workload: &Workload,
) -> (Matrix, Breakdown) {
    let plan = Plan::new(device.card(), &Problem::dense(workload.task()), options).unwrap();
    let mut job = Job::with_plan(device, plan, workload).unwrap();
    let (output, breakdown) = (job.compute().unwrap(), job.breakdown().unwrap().unwrap());
    assert_verified(workload, &output);
    let Breakdown { fp16x3, bf16x6, fma, skipped, .. } = breakdown;
    assert!((fp16x3 + bf16x6 + fma + skipped - 1.0).abs() < 1e-12, "{breakdown:?}");

    let k = workload.inputs()[0].size().cols as f64;
    let mut values = workload.inputs().iter().flat_map(Matrix::values);
    let has_large = values.any(|x| x.abs() >= 2f32.powi(24));
    let underflow = if k > 96.0 { 64.0 } else { 32.0 };
    let units = match (tier_of(&breakdown), kernel.name) {
        (Tier::Fp16x3, "split-wgmma") => 68.0 + underflow + k / 64.0,
        (Tier::Fp16x3, _) => 46.0 + underflow + k / 32.0,
        (Tier::Bf16x6, "split-wgmma") => 28.0 + k / 32.0,
        (Tier::Bf16x6, FUSED) if has_large => k.max(30.0 + k / 32.0),
        (Tier::Bf16x6, FUSED) => 30.0 + k / 32.0,
        (Tier::Bf16x6, _) => 18.0 + k / 16.0,
        (Tier::Fma, _) => k,
    };
    if breakdown.kernel == "pipelined" {
        assert_same(&output, &in_order(workload));
        return (output, breakdown);
    }
    for Exact { cell, sum, magnitude } in
        exact_cells(workload).filter(|exact| exact.sum.is_finite())
    {
        let bound = units * UNIT * magnitude + (k + 8.0) * 2f64.powi(-149);
        let actual = f64::from(output[cell]);
        assert!((actual - sum).abs() <= bound, "{cell:?} is {actual:e}, not {sum:e} +- {bound:e}");
    }
    (output, breakdown)
}

const UNIT: f64 = f32::EPSILON as f64 / 2.0;

struct Exact {
    cell: (usize, usize),
    sum: f64,
    /// Its |A||B|.
    magnitude: f64,
}

fn exact_cells(workload: &Workload) -> impl Iterator<Item = Exact> {
    let ([a, b], size) = (workload.inputs(), workload.task().output());
    (0..size.rows * size.cols).map(move |nth| {
        let cell @ (row, col) = (nth / size.cols, nth % size.cols);
        let terms =
            a.row(row).iter().enumerate().map(|(k, &x)| f64::from(x) * f64::from(b[(k, col)]));
        let (sum, magnitude) =
            terms.fold((0.0, 0.0), |(sum, all), term| (sum + term, all + term.abs()));
        Exact { cell, sum, magnitude }
    })
}

fn ten_to(exponent: f64) -> f64 {
    10f64.powf(exponent)
}

/// A scale for column `k` of A, whose inverse in B leaves every term about 1. That takes the bf16
/// tier.
fn wide(k: usize) -> f64 {
    ten_to((k % 31) as f64 - 15.0)
}
