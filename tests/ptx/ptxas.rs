//! What NVIDIA's assembler says of each module. The driver runs the same one when it loads them.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, fs};

use libtest_mimic::{Failed, Trial};

use crate::module::Module;

type Case = fn(Module, &str) -> Result<(), Failed>;

pub fn trials() -> Vec<Trial> {
    let required = env::var_os("WARPSMITH_REQUIRE_TOOLS").is_some_and(|value| value == "1");
    let lacks = |tool| !required && Command::new(tool).arg("--version").output().is_err();
    let ignored = lacks("ptxas");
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
        if warpsmith_runtime::with_waits(module.text).is_some() {
            let trial = trial(module, hopper, "waits_before_any_access", waits_before_any_access);
            trials.push(trial.with_ignored_flag(ignored || lacks("nvdisasm")));
        }
        if module.arch == "sm_90a" {
            let trial =
                trial(module, hopper, "keeps_descriptors_uniform", keeps_descriptors_uniform);
            trials.push(trial.with_ignored_flag(ignored || lacks("nvdisasm")));
        }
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

/// wgmma takes its descriptors from uniform registers. If a branch makes ptxas fear that the lanes
/// of a warp have parted, it copies each there first, which costs `split_wgmma` 4%.
fn keeps_descriptors_uniform(module: Module, card: &str) -> Result<(), Failed> {
    let code = disassemble(module.text, card)?;
    let loops: Vec<_> = (code.split("\n.text.").skip(1))
        .filter_map(|text| {
            Some((text.lines().next()?, &text[text.find("HGMMA")?..text.rfind("HGMMA")?]))
        })
        .collect();
    assert!(loops.iter().any(|(name, _)| name.starts_with("split_wgmma")));
    let copying = loops
        .iter()
        .filter(|(_, code)| code.matches("R2UR").count() > code.matches("HGMMA").count());
    fail_on(copying.map(|(name, _)| format!("{name} has an R2UR for each product")))
}

/// A dependent launch may start before the last kernel's stores have landed, and ptxas is free to
/// move a load of memory that it takes to be unchanging.
fn waits_before_any_access(module: Module, card: &str) -> Result<(), Failed> {
    let text = warpsmith_runtime::with_waits(module.text).unwrap();
    let code = disassemble(&text, card)?;
    let waiting: Vec<_> =
        code.split("\n.text.").filter_map(|text| text.split_once("ACQBULK")).collect();
    assert_eq!(waiting.len(), text.matches("griddepcontrol.wait").count());
    let is_early =
        |code: &str| ["LDG", "STG", "ATOM", "RED", "UBLKCP"].iter().any(|op| code.contains(op));
    fail_on(
        waiting
            .iter()
            .filter(|(before, _)| is_early(before))
            .filter_map(|(before, _)| before.lines().next()),
    )
}

fn disassemble(ptx: &str, card: &str) -> Result<String, Failed> {
    let folder = tempfile::tempdir()?;
    assemble_in(folder.path(), ptx, card)?;
    run("nvdisasm", &["--print-code", "module.cubin"], folder.path())
}

fn fail_on(findings: impl Iterator<Item = impl Into<String>>) -> Result<(), Failed> {
    let findings: Vec<_> = findings.map(Into::into).collect();
    if findings.is_empty() { Ok(()) } else { Err(findings.join("\n").into()) }
}

/// Returns the report of `ptxas --verbose`.
fn assemble(module: Module, card: &str) -> Result<String, Failed> {
    // Several tests read each report, and a module takes up to half a minute.
    type Report = Arc<OnceLock<Result<String, Failed>>>;
    static REPORTS: Mutex<BTreeMap<String, Report>> = Mutex::new(BTreeMap::new());
    let report = REPORTS.lock()?.entry(format!("{module} {card}")).or_default().clone();
    report.get_or_init(|| assemble_in(tempfile::tempdir()?.path(), module.text, card)).clone()
}

/// The same, and leaves `module.cubin` in `folder`.
fn assemble_in(folder: &Path, ptx: &str, card: &str) -> Result<String, Failed> {
    fs::write(folder.join("module.ptx"), ptx)?;
    run("ptxas", &["--verbose", "--gpu-name", card, "module.ptx", "-o", "module.cubin"], folder)
}

fn run(tool: &str, arguments: &[&str], folder: &Path) -> Result<String, Failed> {
    let output = Command::new(tool).args(arguments).current_dir(folder).output();
    let output = output
        .map_err(|error| format!("cannot run {tool}: {error}\nhelp: see scripts/install-tools"))?;
    let report = String::from_utf8([output.stdout, output.stderr].concat())?;
    if output.status.success() { Ok(report) } else { Err(report.into()) }
}
