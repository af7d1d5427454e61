//! `matmul --batch`.

use libtest_mimic::Trial;
use serde_json::json;
use warpsmith_device::kernel::Arch;

use crate::command::{Machine, assert_has};
use crate::gpu::needing;

pub fn all() -> Vec<Trial> {
    let mut trials = crate::trials![
        a_batch_is_verified_on_every_backend,
        each_product_has_values_of_its_own,
        files_are_stacks_or_are_broadcast,
        files_that_are_no_such_batch_are_refused,
        an_empty_or_a_huge_batch_is_answered_at_once,
    ];
    trials.extend(needing(Arch::Sm80, crate::trials![cublas_computes_the_same_batch]));
    trials
}

fn a_batch_is_verified_on_every_backend() {
    let machine = Machine::without_gpu();
    for options in [
        "--backend auto",
        "--backend cpu --dtype f16",
        "--backend emulator --kernel tiled",
        "--backend emulator --dtype bf16",
        "--card h100 --data softmax",
    ] {
        let report = machine.json(&format!("matmul 3 5 7 --batch 3 {options}"));
        assert!(report["verified"] == true && report["batch"] == 3, "{report:#}");
        assert_eq!(report["shape"], json!([3, 5, 7]));
    }
    let phrases = ["3 products C (3 x 5) = A (3 x 7) * B (7 x 5)", "first product", "verified"];
    assert_has(&machine.text("matmul 3 5 7 --batch 3"), &phrases);
}

fn each_product_has_values_of_its_own() {
    for data in ["uniform", "softmax"] {
        let report = Machine::without_gpu().json(&format!("matmul 2 --batch 2 --data {data}"));
        let [first, second] = &report["result"].as_array().unwrap()[..] else { panic!("{report}") };
        assert_ne!(first, second);
    }
}

/// Two matrices of 1 x 2, two of 2 x 2, and one of each.
fn machine_with_files() -> Machine {
    let machine = Machine::without_gpu();
    machine.save("as.npy", &[2, 1, 2], &[1f32, 2.0, 3.0, 4.0]);
    machine.save("bs.npy", &[2, 2, 2], &[1f32, 0.0, 0.0, 1.0, 0.0, 10.0, 100.0, 0.0]);
    machine.save("a.npy", &[1, 1, 2], &[5f32, 6.0]);
    machine.save("b.npy", &[2, 2], &[1f32, 1.0, 0.0, 1.0]);
    machine
}

fn files_are_stacks_or_are_broadcast() {
    let machine = machine_with_files();
    for (files, expected) in [
        ("--a as.npy --b bs.npy", [1.0, 2.0, 400.0, 30.0]),
        ("--a as.npy --b b.npy", [1.0, 3.0, 3.0, 7.0]),
        ("--a a.npy --b bs.npy", [5.0, 6.0, 600.0, 50.0]),
    ] {
        for backend in ["auto", "emulator"] {
            machine.text(&format!("matmul {files} --batch 2 --backend {backend} --out c.npy"));
            assert_eq!(machine.load("c.npy"), (vec![2, 1, 2], expected.into()), "{files}");
        }
    }
}

fn files_that_are_no_such_batch_are_refused() {
    let machine = machine_with_files();
    for (arguments, phrases) in [
        ("--a as.npy --b bs.npy", ["as.npy", "`--batch 2`"]),
        ("--a as.npy --b bs.npy --batch 3", ["2 x 1 x 2, not 3 matrices", "3 x rows x columns"]),
        ("--a b.npy --b b.npy --batch 2", ["single matrix", "reshape(2, "]),
        ("--a bs.npy --b as.npy --batch 2", ["A (2 x 2) by B (1 x 2)", "swapped"]),
        ("--a as.npy --b bs.npy --batch 2 --out c.csv", ["text cannot hold", ".npy"]),
    ] {
        machine.refuses(&format!("matmul {arguments}"), 2, &phrases);
    }
}

fn an_empty_or_a_huge_batch_is_answered_at_once() {
    let (machine, most) = (Machine::without_gpu(), usize::MAX);
    for backend in ["auto", "emulator"] {
        let command = format!("matmul --backend {backend} --data softmax");
        assert_has(&machine.text(&format!("{command} 3 --batch 0")), &["0 products", "is empty"]);
        assert_eq!(machine.json(&format!("{command} 0 --batch {most}"))["verified"], true);
        machine.refuses(&format!("{command} 1000 --batch {most}"), 3, &["memory"]);
    }
}

fn cublas_computes_the_same_batch() {
    for (dtype, most_error) in [("f32", 1e-5), ("f16", 1e-2)] {
        let report =
            Machine::as_it_is().json(&format!("matmul 70 50 33 --batch 5 --dtype {dtype}"));
        assert!(report["verified"] == true && report["backend"] == "gpu", "{report:#}");
        if warpsmith_lab::baselines::has_cublas() {
            let error = report["peers"][0]["relative_error"].as_f64();
            assert!(error.is_some_and(|error| error > 0.0 && error < most_error), "{report:#}");
        }
    }
}
