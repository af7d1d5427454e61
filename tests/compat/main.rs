//! What was written for the release 0f1e1b4 still works: programs, scripts, files and folders.
//!
//! README.md says how the fixtures were made. With no GPU, the tests that need one show as ignored,
//! and with no cargo, those that build. `WARPSMITH_REQUIRE_GPU=1` and `WARPSMITH_REQUIRE_TOOLS=1`
//! have them fail instead.

mod api;
mod archive;
#[path = "../cli/command.rs"]
#[allow(dead_code, reason = "it serves the command's other tests too")]
mod command;
mod flags;
mod inputs;
mod json_keys;
mod learn_folder;
mod new_project;
mod pattern;
mod saved_runs;
mod school;
mod transcript;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

/// A test for each function of the calling module, under its own name.
macro_rules! trials {
    ($($case:ident),* $(,)?) => {{
        let module = module_path!().trim_start_matches("compat::");
        vec![$(crate::trial(format!("{module}::{}", stringify!($case)), $case)),*]
    }};
}
use trials;

fn trial(name: String, case: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, move || {
        case();
        Ok(())
    })
}

fn only_if(can_run: bool, trials: Vec<Trial>) -> Vec<Trial> {
    trials.into_iter().map(|trial| trial.with_ignored_flag(!can_run)).collect()
}

fn main() -> ExitCode {
    let trials = [
        api::all(),
        flags::all(),
        json_keys::all(),
        learn_folder::all(),
        new_project::all(),
        saved_runs::all(),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit_code()
}
