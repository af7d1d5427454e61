//! The command on a real GPU.

use std::env;

use libtest_mimic::Trial;
use warpsmith::catalog::{self, Kernel};
use warpsmith::problem::Op;
use warpsmith_runtime::list_gpus;

use crate::command::{Machine, assert_has, assert_verified};

pub fn all() -> Vec<Trial> {
    let any_card = crate::trials![
        the_report_has_every_time,
        a_tiny_product_stays_off_the_tensor_cores,
        doctor_names_the_card,
    ];
    let hopper = crate::trials![the_main_job_runs_on_the_tensor_cores, so_do_the_users_matrices];
    let needing = |trials: Vec<Trial>, kernel| {
        trials.into_iter().map(move |trial| trial.with_ignored_flag(!should_run(kernel)))
    };
    let split = catalog::find(Op::Matmul, "split-wgmma").unwrap();
    needing(any_card, catalog::plainest(Op::Matmul)).chain(needing(hopper, split)).collect()
}

fn should_run(kernel: &Kernel) -> bool {
    match list_gpus() {
        Ok(gpus) => gpus[0].check_runs(kernel.name, kernel.info.arch).is_ok(),
        Err(_) => env::var_os("WARPSMITH_REQUIRE_GPU").is_some_and(|value| value == "1"),
    }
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
    assert_eq!(text.contains("x over cuBLAS SGEMM"), warpsmith::peers::has_cublas(), "{text}");
    assert_verified(&machine.json("saxpy 3000000 --backend gpu"), "gpu", "saxpy");
}

fn a_tiny_product_stays_off_the_tensor_cores() {
    let report = Machine::as_it_is().json("matmul 30 --backend gpu");
    assert!(report["verified"] == true && report["kernel"] != "split-wgmma", "{report:#}");
}

fn doctor_names_the_card() {
    let name = &list_gpus().unwrap()[0].name;
    assert_has(
        &Machine::as_it_is().text("doctor"),
        &[name, "kernels   vecadd, saxpy, uncoalesced"],
    );
}

fn the_main_job_runs_on_the_tensor_cores() {
    let report = Machine::as_it_is().json("matmul 4000");
    assert_verified(&report, "gpu", "split-wgmma");
    for peer in report["peers"].as_array().unwrap() {
        assert!(report["relative_error"].as_f64() <= peer["relative_error"].as_f64(), "{report:#}");
    }
}

fn so_do_the_users_matrices() {
    let (machine, side) = (Machine::as_it_is(), 1001);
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
    assert_verified(&report, "gpu", "register-tiled");
    assert_eq!(product.iter().filter(|value| value.is_nan()).count(), 2 * side - 1);
}
