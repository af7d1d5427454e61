//! Runs, checks, explains and benchmarks each case: see `cargo run -- --help`.

use std::process::ExitCode;

use warpsmith_runtime::Device;
use warpsmith_tools::Outcome;

fn main() -> ExitCode {
    warpsmith_tools::main(host::PTX, &[("distance", distance)])
}

/// A case launches kernels on inputs of some length, and checks the result.
fn distance(device: &Device, len: usize) -> Outcome {
    let (x, y) = (host::random(len, 1), host::random(len, 2));
    if host::distance(device, &x, &y)? != host::distance_on_cpu(&x, &y) {
        return Err("the distances differ from the CPU's; try `cargo run -- check`".into());
    }
    Ok(())
}
