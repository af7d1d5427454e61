//! What NVIDIA's assembler says of each module. The driver runs the same one when it loads them.

use std::process::Command;
use std::{env, fs};

use libtest_mimic::{Failed, Trial};

use crate::module::Module;

type Case = fn(Module, &str) -> Result<(), Failed>;

pub fn trials() -> Vec<Trial> {
    let required = env::var_os("WARPSMITH_REQUIRE_TOOLS").is_some_and(|value| value == "1");
    let ignored = !required && Command::new("ptxas").arg("--version").output().is_err();
    let trial = |module: Module, card: &'static str, claim: &str, case: Case| {
        Trial::test(format!("ptxas::{module}_on_{card}_{claim}"), move || case(module, card))
            .with_ignored_flag(ignored)
    };

    let mut trials = Vec::new();
    for module in Module::all() {
        for card in cards(module) {
            trials.push(trial(module, card, "assembles_as_written", assembles_as_written));
        }
    }
    for module in Module::shipped() {
        // Registers are tuned for Hopper.
        let hopper = cards(module).into_iter().find(|card| card.starts_with("sm_90")).unwrap();
        trials.push(trial(module, hopper, "uses_no_local_memory", uses_no_local_memory));
    }
    trials
}

fn cards(module: Module) -> Vec<&'static str> {
    match module.arch {
        "sm_75" => vec!["sm_75", "sm_80", "sm_90"],
        "sm_80" => vec!["sm_80", "sm_90"],
        arch => vec![arch],
    }
}

/// ptxas succeeds even where it serialises wgmma or ignores `setmaxnreg`, at half the speed.
fn assembles_as_written(module: Module, card: &str) -> Result<(), Failed> {
    let report = assemble(module, card)?;
    let complaints = ["warning", "Performance Loss", "serialized", "ignored"];
    let is_complaint = |line: &&str| complaints.iter().any(|words| line.contains(words));
    fail_on(report.lines().filter(is_complaint))
}

fn uses_no_local_memory(module: Module, card: &str) -> Result<(), Failed> {
    const NONE: &str = "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads";
    let report = assemble(module, card)?;
    // The name is on one line, and its use of local memory on the next.
    let functions: Vec<_> = (report.split("Function properties for ").skip(1))
        .map(|section| section.lines().map(str::trim))
        .filter_map(|mut lines| lines.next().zip(lines.next()))
        .collect();
    for kernel in module.kernels() {
        let is_reported = functions.iter().any(|&(name, _)| name == kernel.name);
        assert!(is_reported, "ptxas does not mention `{}`:\n{report}", kernel.name);
    }
    let users = functions.iter().filter(|&&(_, usage)| usage != NONE);
    fail_on(users.map(|(name, usage)| format!("{name}: {usage}")))
}

fn fail_on(findings: impl Iterator<Item = impl Into<String>>) -> Result<(), Failed> {
    let findings: Vec<_> = findings.map(Into::into).collect();
    if findings.is_empty() { Ok(()) } else { Err(findings.join("\n").into()) }
}

/// Returns the report of `ptxas --verbose`.
fn assemble(module: Module, card: &str) -> Result<String, Failed> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("module.ptx"), module.text)?;
    let output = Command::new("ptxas")
        .args(["--verbose", "--gpu-name", card, "module.ptx"])
        .current_dir(&folder)
        .output()
        .map_err(|error| format!("cannot run ptxas: {error}\nhelp: see scripts/install-tools"))?;
    let report = String::from_utf8([output.stdout, output.stderr].concat())?;
    if output.status.success() { Ok(report) } else { Err(report.into()) }
}
