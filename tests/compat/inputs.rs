//! The files that the command lines of these tests name.

use std::fs;

use crate::command::Machine;

pub const BENCH: &str = include_str!("fixtures/bench.json");
pub const TROUBLED_BENCH: &str = include_str!("fixtures/bench-troubled.json");
pub const ROOFLINE: &str = include_str!("fixtures/roofline.json");

/// A machine that has those files, and no GPU.
pub fn machine() -> Machine {
    let machine = Machine::without_gpu();
    for (name, text) in [
        ("bench.json", BENCH),
        ("troubled.json", TROUBLED_BENCH),
        ("roofline.json", ROOFLINE),
        ("a.csv", "5,3,8\n4,9,6\n7,2,1\n"),
        ("column.txt", "5\n3\n8\n"),
        ("huge.csv", "3e38,3e38\n3e38,3e38\n"),
        ("odd.csv", "nan,inf\n-inf,1\n"),
    ] {
        fs::write(machine.path(name), text).unwrap();
    }
    machine
}
