//! What the release's `bench --json` and `roofline --json` printed opens whole, in every form.

use std::fs;

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::command::assert_has;
use crate::inputs::{self, BENCH, ROOFLINE, TROUBLED_BENCH};
use crate::pattern::assert_matches;

pub fn all() -> Vec<Trial> {
    crate::trials![
        every_key_and_value_is_read_back,
        the_tables_of_a_bench_have_every_case,
        the_csv_of_a_bench_has_the_same_cells_under_the_same_names,
        the_ladder_of_a_bench_has_every_rung,
        a_bench_is_a_baseline_for_each_of_its_cases,
        each_case_of_a_bench_is_still_measured,
        the_tables_of_a_roofline_have_every_figure,
        the_chart_of_a_roofline_has_its_roofs_and_kernels,
    ]
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Asserts that for each of `rows`, some line of `text` has all its phrases.
#[track_caller]
fn assert_has_rows(text: &str, rows: &[&[&str]]) {
    for row in rows {
        let is_it = |line: &str| row.iter().all(|phrase| line.contains(phrase));
        assert!(text.lines().any(is_it), "no line has {row:?} in:\n{text}");
    }
}

fn every_key_and_value_is_read_back() {
    let machine = inputs::machine();
    for (arguments, status, saved) in [
        ("bench --from bench.json --json", 0, BENCH),
        ("bench --from troubled.json --baseline bench.json --json", 1, TROUBLED_BENCH),
        ("roofline --from roofline.json --json", 0, ROOFLINE),
    ] {
        let mut saved = parse(saved);
        // The wording is free to change.
        for key in ["error", "help"] {
            saved.get_mut(key).into_iter().for_each(|text| *text = "<string>".into());
        }
        assert_matches(&saved, &parse(&machine.run(arguments, status).0), arguments);
    }
}

fn the_tables_of_a_bench_have_every_case() {
    let machine = inputs::machine();
    for form in ["", " --markdown"] {
        let text = machine.text(&format!("bench --from bench.json{form}"));
        let rows: [&[&str]; _] = [
            &["NVIDIA H100 80GB HBM3", "132"],
            &["vecadd", "1.16"],
            &["saxpy-vectorized", "1.03"],
            &["transpose-padded", "0.720"],
            &["sum-shuffle", "0.340"],
            &["naive", "21.1"],
            &["tiled", "14.5"],
            &["matvec", "0.345"],
            &["mma", "f16", "0.450"],
            &["wgmma", "bf16", "0.172"],
            &["split-wgmma", "0.606"],
            &["warp-sliced", "512", "0.0137"],
        ];
        assert_has_rows(&text, &rows);
        let (text, error) = machine.run(&format!("bench --from troubled.json{form}"), 1);
        assert_has_rows(&text, &[&["tiled", "29.1"], &["wgmma", "too old a card"]]);
        assert_has(&error, &["matmul naive f32 4000x4000x4000", "row 1, column 2"]);
    }
}

fn the_csv_of_a_bench_has_the_same_cells_under_the_same_names() {
    let rows = |text: &str| {
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let rows = reader.deserialize::<std::collections::BTreeMap<String, String>>();
        Value::from_iter(rows.map(|row| json!(row.unwrap())))
    };
    let (machine, expected) = (inputs::machine(), rows(include_str!("fixtures/bench.csv")));
    let printed = machine.text("bench --from bench.json --csv");
    assert_matches(&expected, &rows(&printed), "the CSV");
    machine.text("bench --from bench.json --csv b.csv");
    assert_eq!(fs::read_to_string(machine.path("b.csv")).unwrap(), printed);
}

fn the_ladder_of_a_bench_has_every_rung() {
    let svg = inputs::machine().text("bench --from bench.json --svg");
    let rungs = ["naive", "6.07", "tiled", "8.81", "split-wgmma", "211"];
    assert_has(&svg, &["<svg", "NVIDIA H100 80GB HBM3", "cuBLAS"]);
    assert_has(&svg, &rungs);
}

fn a_bench_is_a_baseline_for_each_of_its_cases() {
    let (machine, mut slower) = (inputs::machine(), parse(BENCH));
    let cases = slower["results"].as_array_mut().unwrap();
    let count = cases.len();
    cases.iter_mut().for_each(|case| case["ms"] = (2.0 * case["ms"].as_f64().unwrap()).into());
    fs::write(machine.path("slower.json"), slower.to_string()).unwrap();

    for (run, status, regressions) in [("bench.json", 0, 0), ("slower.json", 1, count)] {
        let command = format!("bench --from {run} --baseline bench.json");
        let report = parse(&machine.run(&format!("{command} --json"), status).0);
        assert_eq!(report["baseline"]["compared"], count);
        assert_eq!(report["baseline"]["regressions"].as_array().unwrap().len(), regressions);
        for form in ["", " --markdown", " --csv", " --svg"] {
            let (stdout, stderr) = machine.run(&format!("{command}{form}"), status);
            assert_has(&(stdout + &stderr), &[&format!("{count} compared, {regressions} slower")]);
        }
    }
}

/// A baseline is matched by these labels. One that `bench` no longer has gives status 2, and one
/// that it has gets as far as looking for a GPU.
fn each_case_of_a_bench_is_still_measured() {
    let machine = inputs::machine();
    for label in include_str!("fixtures/bench-cases.txt").lines() {
        let output = machine.command("bench").arg(label).output().unwrap();
        assert_eq!(output.status.code(), Some(3), "{label}");
    }
}

fn the_tables_of_a_roofline_have_every_figure() {
    let machine = inputs::machine();
    for form in ["", " --markdown"] {
        let rows: [&[&str]; _] = [
            &["Made-up card"],
            &["saxpy-vectorized", "1500"],
            &["f32", "20.0"],
            &["f64", "9.50"],
            &["mma", "300"],
            &["transpose-padded", "8192", "1342", "75%"],
            &["naive", "4000", "3.20", "40"],
            &["mma", "bf16", "160", "168"],
            &["pageable", "7.10", "8.20"],
            &["pinned", "24.3", "25.4"],
            &["staged", "18.5", "19.6"],
            &["1024", "0.310", "0.0210"],
            &["2048", "4.50", "36.0"],
            &["16-thread"],
            &["wgmma peak", "too old a card"],
        ];
        assert_has_rows(&machine.text(&format!("roofline --from roofline.json{form}")), &rows);
    }
}

fn the_chart_of_a_roofline_has_its_roofs_and_kernels() {
    let machine = inputs::machine();
    let svg = machine.text("roofline --from roofline.json --svg");
    assert_has(&svg, &["<svg", "Made-up card", "1500 GB/s", "f64 peak: 9.50", "mma peak: 300"]);
    assert_has(&svg, &["saxpy-vectorized: 0.250", "naive: 3.20", "mma bf16: 160"]);
    machine.text("roofline --from roofline.json --svg r.svg");
    assert_eq!(fs::read_to_string(machine.path("r.svg")).unwrap(), svg);
}
