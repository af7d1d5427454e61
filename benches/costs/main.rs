//! Fits the constants of `crates/ops/src/costs.rs`, by which `auto` picks a kernel and its slices.
//!
//! ```text
//! cargo bench --bench costs -- measure > times.jsonl    # on a GPU, for about a minute
//! cargo bench --bench costs -- fit times.jsonl          # anywhere
//! ```

mod fit;
mod measure;

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use serde::{Deserialize, Serialize};

const USAGE: &str = "say `measure`, or `fit FILE` with what that printed";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The time of one kernel on one shape. The kernels of a shape follow each other, `auto`'s first.
#[derive(Serialize, Deserialize)]
struct Sample {
    kernel: String,
    sides: [usize; 3],
    sms: u32,
    slices: usize,
    micros: f64,
    /// That of cuBLAS, if it is installed.
    baseline_micros: Option<f64>,
}

fn main() -> ExitCode {
    // cargo adds `--bench`.
    let arguments: Vec<_> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let outcome = match &arguments[..] {
        [verb] if verb == "measure" => measure::run(),
        [verb, path] if verb == "fit" => read(path).and_then(|samples| fit::run(&samples)),
        // As from a plain `cargo bench`.
        [] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => Err(USAGE.into()),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn read(path: &str) -> Result<Vec<Sample>> {
    let text = fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let samples = text.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>();
    Ok(samples.map_err(|error| format!("{path} is not what `measure` prints: {error}"))?)
}
