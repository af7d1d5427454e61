//! Fits the constants of `crates/ops/src/costs/table.rs`, by which `auto` picks a kernel, its tile
//! and its slices.
//!
//! ```text
//! cargo bench --bench costs -- measure > times.jsonl    # on a GPU, for about a minute
//! cargo bench --bench costs -- measure 512x512 batch    # only the products with such a word
//! cargo bench --bench costs -- measure f64              # those of f64, which are fitted apart
//! cargo bench --bench costs -- fit times.jsonl          # anywhere
//! ```

mod fit;
mod measure;

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use warpsmith_base::Dtype;
use warpsmith_lab::bench::shapes::Product;

const USAGE: &str = "say `measure`, or `fit FILE` with what that printed";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The time of one kernel on one product. The kernels of a product follow each other, `auto`'s first.
#[derive(Clone, Serialize, Deserialize)]
struct Sample {
    kernel: String,
    tile: (usize, usize),
    product: Stored,
    /// Whether the kernel computed the transpose.
    is_turned: bool,
    sms: u32,
    slices: usize,
    micros: f64,
    /// That of cuBLAS, if it is installed.
    baseline_micros: Option<f64>,
}

/// A product's sides, its transposes, its batch, its beta, whether it has a bias, and whether it is of f64.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stored([usize; 3], [bool; 2], usize, f32, bool, bool);

impl From<Product> for Stored {
    fn from(product: Product) -> Self {
        let Product { is_transposed, count, beta, has_bias, dtype, .. } = product;
        Self(product.sides(), is_transposed, count, beta, has_bias, dtype == Dtype::F64)
    }
}

impl From<Stored> for Product {
    fn from(Stored(sides, layout, count, beta, has_bias, is_f64): Stored) -> Self {
        let dtype = if is_f64 { Dtype::F64 } else { Dtype::F32 };
        Self { dtype, count, beta, has_bias, ..Self::new(sides, layout) }
    }
}

fn main() -> ExitCode {
    // cargo adds `--bench`.
    let arguments: Vec<_> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let outcome = match &arguments[..] {
        [verb, words @ ..] if verb == "measure" => measure::run(words),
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
