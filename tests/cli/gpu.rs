//! The command on a real GPU.

use libtest_mimic::Trial;
use warpsmith_base::{Dtype, Progress};
use warpsmith_device::kernel::Arch;
use warpsmith_lab::generate::Distribution;
use warpsmith_lab::workload::Workload;
use warpsmith_ops::{Op, Task};
use warpsmith_runtime::list_gpus;
use warpsmith_test_support::should_run_on_gpu;

use crate::command::{Machine, assert_has, assert_verified};

pub fn all() -> Vec<Trial> {
    let any_card = crate::trials![
        the_report_has_every_time,
        a_tiny_product_stays_off_the_tensor_cores,
        doctor_names_the_card,
    ];
    let hopper = crate::trials![
        the_main_job_runs_on_the_tensor_cores,
        so_do_the_users_matrices,
        so_does_a_softmax_output,
        so_do_16_bit_floats,
        so_do_wide_types_beside_their_own_baselines,
    ];
    needing(Arch::Sm75, any_card).chain(needing(Arch::Sm90a, hopper)).collect()
}

/// Marks tests as ignored, unless they are to run on a card with `arch`.
pub fn needing(arch: Arch, trials: Vec<Trial>) -> impl Iterator<Item = Trial> {
    trials.into_iter().map(move |trial| trial.with_ignored_flag(!should_run_on_gpu(arch, |_| true)))
}

fn the_report_has_every_time() {
    let machine = Machine::as_it_is();
    let phrases = [
        "kernel    tiled, grid 7 x 10, block 32 x 32",
        "\nupload ",
        "TFLOP/s, median of",
        "\ndownload ",
        "x over the CPU",
        "every element verified",
    ];
    let text = machine.text("matmul 300 200 100 --backend gpu --kernel tiled");
    assert_has(&text, &phrases);
    assert_eq!(
        text.contains("x over cuBLAS SGEMM"),
        warpsmith_lab::baselines::has_cublas(),
        "{text}"
    );
    for (arguments, kernel) in [
        ("saxpy 3000000", "saxpy-vectorized"),
        ("sum 3000000", "sum-shuffle"),
        ("transpose 3000 1000", "transpose-padded"),
    ] {
        assert_verified(&machine.json(&format!("{arguments} --backend gpu")), "gpu", kernel);
    }
}

fn a_tiny_product_stays_off_the_tensor_cores() {
    let report = Machine::as_it_is().json("matmul 30 --backend gpu");
    assert!(report["verified"] == true && report["kernel"] != "split-wgmma", "{report:#}");
}

fn doctor_names_the_card() {
    let name = &list_gpus().unwrap()[0].name;
    assert_has(
        &Machine::as_it_is().text("doctor"),
        &[name, "kernels   vecadd, saxpy, vecadd-vectorized"],
    );
}

fn the_main_job_runs_on_the_tensor_cores() {
    let report = Machine::as_it_is().json("matmul 4000");
    assert_verified(&report, "gpu", "split-wgmma");
    for baseline in report["peers"].as_array().unwrap() {
        assert!(
            report["relative_error"].as_f64() <= baseline["relative_error"].as_f64(),
            "{report:#}"
        );
    }
}

fn so_do_the_users_matrices() {
    let (machine, side) = (Machine::as_it_is(), 1501);
    let mut values: Vec<f32> = (0..side * side).map(|nth| (nth % 7) as f32).collect();
    let multiply = |values: &[f32]| {
        machine.save("a.npy", &[side as u64; 2], values);
        (machine.json("matmul --a a.npy --b a.npy --out c.npy"), machine.load("c.npy").1)
    };
    let (report, product) = multiply(&values);
    assert_verified(&report, "gpu", "split-wgmma");
    assert_eq!(product[1], (0..side).map(|k| values[k] * values[k * side + 1]).sum::<f32>());

    values[0] = f32::NAN;
    let (report, product) = multiply(&values);
    assert_verified(&report, "gpu", "split-wgmma");
    assert_eq!(product.iter().filter(|value| value.is_nan()).count(), 2 * side - 1);
}

fn so_does_a_softmax_output() {
    let (machine, side) = (Machine::as_it_is(), 1500);
    let task = Task::new(Op::Matmul, &[side; 3], Dtype::F32).unwrap();
    let softmax = Distribution::named("softmax").unwrap();
    let workload = Workload::<f32>::random(task, softmax, 0, &Progress::default()).unwrap();
    for (name, matrix) in ["a.npy", "b.npy"].into_iter().zip(workload.inputs()) {
        machine.save(name, &[side as u64; 2], matrix.values());
    }
    let report = machine.json("matmul --a a.npy --b b.npy");
    assert_verified(&report, "gpu", "split-wgmma");
    assert!(report["tiers"]["fp16x3"].as_f64() > Some(0.999), "{report:#}");
}

fn so_do_wide_types_beside_their_own_baselines() {
    for (arguments, kernel, most) in [
        ("2000 2001 302 --dtype f64", "dmma", 1e-13),
        ("2000 2001 302 --dtype c64 --batch 3", "dmma", 1e-13),
        ("3072 --dtype f64", "ozaki", 1e-13),
        ("2000 2001 1002 --dtype c32", "split-wgmma", 1e-5),
        ("2000 2001 1002 --dtype c32 --batch 3", "split-wgmma", 1e-5),
    ] {
        let report = Machine::as_it_is().json(&format!("matmul {arguments}"));
        assert_verified(&report, "gpu", kernel);
        for baseline in report["peers"].as_array().unwrap() {
            assert!(baseline["relative_error"].as_f64() < Some(most), "{report:#}");
        }
    }
}

fn so_do_16_bit_floats() {
    for dtype in ["f16", "bf16"] {
        let report = Machine::as_it_is().json(&format!("matmul 1000 1001 1002 --dtype {dtype}"));
        assert_verified(&report, "gpu", "wgmma");
        // A baseline that was handed the wrong type or layout would be far off.
        for baseline in report["peers"].as_array().unwrap() {
            assert!(baseline["relative_error"].as_f64() < Some(1e-2), "{report:#}");
        }
    }
}
