//! What the compilers made of the kernels: mistakes that a run would hide, or that only cost time.
//!
//! The `ptxas::` tests need ptxas on PATH, and one of them nvdisasm, but no GPU. Without its tools a
//! test shows as ignored, and with `WARPSMITH_REQUIRE_TOOLS=1` it fails.

mod barriers;
mod module;
mod ptxas;
mod text;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    let trials = [barriers::trials(), text::trials(), ptxas::trials()].into_iter().flatten();
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
