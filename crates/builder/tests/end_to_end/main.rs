//! Builds a tiny project whose build script uses the builder, and reads what its user would.
//!
//! Most tests compile kernels, which takes the pinned rustc and its `rust-src`. Without those they
//! show as ignored, and with `WARPSMITH_REQUIRE_TOOLS=1` they fail.

mod checked_in;
mod compiling;
mod finding;
mod kernel_files;
mod project;
mod rustc;

use std::env;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use project::Project;

fn main() -> ExitCode {
    if let Some(exit_code) = rustc::impersonate() {
        return exit_code;
    }
    let required = env::var_os("WARPSMITH_REQUIRE_TOOLS").is_some_and(|value| value == "1");
    let ignored = !required && !rustc::can_compile_kernels();
    let with_rust_src =
        [compiling::cases(), checked_in::cases(), finding::cases(), kernel_files::cases()]
            .into_iter()
            .flatten();
    let mut trials: Vec<_> = with_rust_src.map(|trial| trial.with_ignored_flag(ignored)).collect();
    trials.extend(checked_in::cases_for_any_machine());
    trials.extend(finding::cases_for_any_machine());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: &str, case: fn(&Project)) -> Trial {
    Trial::test(name, move || {
        case(&Project::fresh());
        Ok(())
    })
}

/// A test of each function, under its own name.
macro_rules! cases {
    ($($case:ident),* $(,)?) => {
        vec![$($crate::trial(stringify!($case), $case)),*]
    };
}
pub(crate) use cases;
