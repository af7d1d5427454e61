//! `check` and `explain`.

use std::fs;

use libtest_mimic::Trial;
use serde_json::{Value, json};
use warpsmith_ops::catalog::KERNELS;

use crate::command::{Machine, assert_has};

pub fn all() -> Vec<Trial> {
    crate::trials![
        no_kernel_has_a_finding,
        a_finding_is_printed_with_its_cure_and_exits_with_1,
        the_deadline_stops_a_block,
        explain_counts_line_by_line,
        explain_covers_every_kernel_and_each_of_its_launches,
        the_page_is_one_file_with_source_and_pictures,
        empty_problems_are_no_error,
        bad_requests_are_named,
        a_played_card_gets_its_own_kernel_and_limits,
    ]
}

fn no_kernel_has_a_finding() {
    for kernel in KERNELS {
        // The tests share the cores, so a block may take long.
        let report = Machine::without_gpu()
            .json(&format!("check {} --dtype {} --deadline 300", kernel.name, kernel.dtype));
        assert!(report["findings"] == json!([]) && report["verified"] == true, "{report:#}");
        assert!(report["run_ms"].as_f64().unwrap() > 0.0);
    }
    assert_has(
        &Machine::without_gpu().text("check naive 5 6 7 --block 3,2"),
        &["C (5 x 6)", "findings  none"],
    );
}

fn a_finding_is_printed_with_its_cure_and_exits_with_1() {
    let (stdout, stderr) = Machine::without_gpu().run("check naive --block 64,64", 1);
    assert_has(
        &stdout,
        &["findings  1", "error: in `naive`: the driver would refuse", "  help: choose"],
    );
    assert_has(&stderr, &["found 1 bug in `naive`"]);
}

fn the_deadline_stops_a_block() {
    for command in ["check", "explain"] {
        let arguments = format!("{command} naive 1 1 1000000 --deadline 1e-9 --json");
        let report: Value =
            serde_json::from_str(&Machine::without_gpu().run(&arguments, 1).0).unwrap();
        let (finding, access) = (&report["findings"][0], &report["findings"][0]["accesses"][0]);
        assert!(finding["kind"] == "endless-loop" && finding["kernel"] == "naive", "{report:#}");
        assert!(access["thread"] == json!([0, 0, 0]) && access["line"].is_u64(), "{report:#}");
        assert_has(access["file"].as_str().unwrap(), &["kernels-gpu/src/matmul/naive.rs"]);
    }
}

fn explain_counts_line_by_line() {
    let machine = Machine::without_gpu();
    let phrases =
        ["naive.rs:", "global load", "\nlimit     The number of global requests", "\nintensity "];
    assert_has(&machine.text("explain naive 64"), &phrases);

    let report = machine.json("explain saxpy 64");
    let line = &report["launches"][0]["lines"][0];
    for counts in [&report, line] {
        for (key, value) in [
            ("global_load_requests", 4),
            ("global_load_sectors", 16),
            ("global_store_requests", 2),
            ("global_store_sectors", 8),
            ("shared_bank_conflicts", 0),
            ("global_bytes", 768),
        ] {
            assert_eq!(counts[key], value, "{key}");
        }
        assert!(counts["active_lanes"] == 32.0 && counts["arithmetic_intensity"] == 2.0 / 12.0);
    }
    let source = include_str!("../../kernels-gpu/src/saxpy.rs");
    assert_has(
        source.lines().nth(line["line"].as_u64().unwrap() as usize - 1).unwrap(),
        &["y.set("],
    );
}

fn explain_covers_every_kernel_and_each_of_its_launches() {
    for kernel in KERNELS {
        let report = Machine::without_gpu()
            .json(&format!("explain {} 70 --dtype {} --deadline 300", kernel.name, kernel.dtype));
        assert!(report["global_load_sectors"].as_u64() > Some(0) && report["limit"].is_string());
        let launches = match kernel.name {
            "split-mma" | "split-wgmma" => 5,
            "ozaki" => 7,
            "wgmma" => 3, // Rows of 70 halves need padding.
            _ => 1,
        };
        let names =
            Vec::from_iter(report["launches"].as_array().unwrap().iter().map(ToString::to_string));
        // With the few SMs of the emulator, split-K can pay even here.
        let reductions = names.iter().filter(|it| it.contains("reduce_slices")).count();
        assert_eq!(names.len() - reductions, launches, "{}", kernel.name);
    }
}

fn the_page_is_one_file_with_source_and_pictures() {
    let machine = Machine::without_gpu();
    machine.text("explain tiled 40 --html tiled.html");
    let page = fs::read_to_string(machine.path("tiled.html")).unwrap();
    assert_has(
        &page,
        &[
            "SharedTile&lt;f32, TILE, TILE&gt;",
            "<title>lane 31: a[0][31]</title>",
            "0 bank conflicts",
        ],
    );
    assert_eq!(page.matches("<svg").count(), 7);
    assert!(
        ["src=", "href=", "url(", "@import", "<script"].iter().all(|link| !page.contains(link))
    );
}

fn empty_problems_are_no_error() {
    for subject in ["vecadd 0", "tiled 0", "naive 3 4 0", "split-wgmma 3 0 4", "split-wgmma 3 4 0"]
    {
        assert_eq!(Machine::without_gpu().json(&format!("check {subject}"))["verified"], true);
        Machine::without_gpu().text(&format!("explain {subject} --html page.html"));
    }
}

fn bad_requests_are_named() {
    let machine = Machine::without_gpu();
    machine.refuses("check tyled", 2, &["no kernel named `tyled`", "uncoalesced, naive, tiled"]);
    machine.refuses("check tiled 3 4", 2, &["`tiled` cannot take 2 sizes", "M N K"]);
    machine.refuses("explain saxpy 3 4 5", 2, &["`saxpy` cannot take 3 sizes"]);
    machine.refuses("check tiled --block 8,8", 2, &["only in blocks of 32 x 32"]);
    machine.refuses("check tiled --deadline 0", 2, &["above 0"]);
    machine.refuses("explain tiled --html nowhere/page.html", 2, &["page.html: cannot write it"]);
    machine.refuses("check tiled 5000000", 3, &["not enough memory on the host"]);
    machine.refuses(&format!("explain split-wgmma {}", usize::MAX), 3, &["needed"]);
}

fn a_played_card_gets_its_own_kernel_and_limits() {
    let machine = Machine::without_gpu();
    for (card, kernel) in [("h100", "wgmma"), ("a100", "mma")] {
        let report = machine.json(&format!("matmul 70 --dtype f16 --card {card}"));
        assert!(report["kernel"] == kernel && report["verified"] == true, "{report:#}");
        assert_eq!(report["backend"], "emulator");
        assert_has(report["device"].as_str().unwrap(), &["emulated", &card.to_uppercase()]);
    }
    assert_eq!(machine.json("check pipelined --card a100")["findings"], json!([]));
    for (shape, kernel) in [("64 1 4096", "matvec"), ("1 1024 2048", "vecmat")] {
        let report = machine.json(&format!("matmul {shape} --kernel {kernel} --card t4"));
        assert!(report["kernel"] == kernel && report["verified"] == true, "{report:#}");
    }
    let (_, stderr) = machine.run("check pipelined --card t4", 3);
    assert_has(&stderr, &["needs compute capability 8.0", "T4"]);
}
