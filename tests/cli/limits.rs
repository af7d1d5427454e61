//! That `explain` names the limit that Nsight Compute measured on Hopper: see docs/limits.md.

use libtest_mimic::Trial;
use serde_json::json;
use warpsmith_ops::catalog;

use crate::command::{Machine, assert_has};

pub fn all() -> Vec<Trial> {
    crate::trials![each_kernel_gets_its_busiest_unit, the_limit_says_which_size_it_is_for]
}

/// How the sentences begin that blame each unit: memory, the L1 pipe, issue, the tensor cores, and
/// the queue of atomics.
const UNITS: [&[&str]; 5] = [
    &["Memory bandwidth"],
    &["Uncoalesced", "Bank conflicts", "The number of global", "The number of shared"],
    &["Arithmetic", "The number of instructions"],
    &["The tensor cores"],
    &["Contention"],
];

/// The arguments, and each unit's share of its peak in percent. Three slow kernels get a smaller size.
const MEASURED: [(&str, [u8; 5]); 31] = [
    ("vecadd", [81, 12, 40, 0, 0]),
    ("vecadd-vectorized", [91, 11, 16, 0, 0]),
    ("saxpy", [81, 13, 34, 0, 0]),
    ("saxpy-vectorized", [91, 11, 14, 0, 0]),
    ("transpose-plain", [46, 87, 31, 0, 0]),
    ("transpose-tiled", [52, 97, 24, 0, 0]),
    ("transpose-padded", [87, 21, 41, 0, 0]),
    ("sum-atomic", [0, 0, 0, 0, 100]),
    ("sum-tree", [17, 17, 61, 0, 99]),
    ("sum-shuffle", [88, 12, 11, 0, 0]),
    ("uncoalesced 64", [0, 98, 5, 0, 0]),
    ("naive 64", [1, 85, 68, 0, 0]),
    ("tiled 64", [1, 86, 46, 0, 0]),
    ("register-tiled", [2, 45, 60, 0, 0]),
    ("vectorized", [2, 57, 67, 0, 0]),
    ("pipelined", [3, 51, 78, 0, 0]),
    ("block-sliced", [3, 51, 78, 0, 0]),
    ("warp-sliced", [3, 67, 74, 0, 0]),
    ("narrow", [4, 76, 70, 0, 0]),
    ("matvec", [88, 18, 33, 0, 0]),
    ("vecmat", [85, 46, 36, 0, 0]),
    ("dots", [19, 12, 84, 0, 0]),
    ("patches", [75, 49, 55, 0, 0]),
    ("strided", [3, 49, 77, 0, 0]),
    ("mma", [19, 54, 37, 73, 0]),
    ("wgmma", [26, 59, 13, 90, 0]),
    ("split-mma", [20, 44, 28, 62, 0]),
    ("split-wgmma", [18, 53, 17, 88, 0]),
    ("split-fused", [9, 52, 44, 55, 0]),
    ("dmma", [9, 49, 22, 92, 0]),
    ("ozaki", [16, 56, 14, 87, 0]),
];

fn each_kernel_gets_its_busiest_unit() {
    let is_measured = |name| MEASURED.iter().any(|(it, _)| it.split(' ').next() == Some(name));
    let unmeasured = catalog::by_name().map(|it| it[0].name).filter(|name| !is_measured(name));
    assert_eq!(Vec::from_iter(unmeasured), [""; 0], "measure the new kernel too");
    let disagrees = |(arguments, shares): &(&str, [u8; 5])| {
        let report = Machine::without_gpu().json(&format!("explain {arguments} --deadline 300"));
        let (_, starts) = shares.iter().zip(UNITS).max_by_key(|(share, _)| **share).unwrap();
        !starts.iter().any(|start| report["limit"].as_str().unwrap().starts_with(start))
    };
    let wrong = Vec::from_iter(MEASURED.into_iter().filter(disagrees).map(|row| row.0));
    // Its instructions go into working out indices, which the emulator does not see.
    assert_eq!(wrong, ["dots"]);
}

fn the_limit_says_which_size_it_is_for() {
    let machine = Machine::without_gpu();
    assert_has(&machine.text("explain mma 128"), &["at the rate of `mma`", "4096 x 4096 x 4096"]);
    let thin = machine.json("explain mma 256 256 16");
    assert_eq!(thin["limit_shape"], json!([4096, 4096, 16]));
    assert_has(thin["limit"].as_str().unwrap(), &["Memory bandwidth"]);
    assert!(machine.json("explain saxpy")["limit_shape"].is_null());
}
