//! `bench`: the kernels, verified and timed beside their baselines.

mod cells;
mod csv;
mod general;
mod ladder;
mod record;
mod regressions;
mod sets;
mod shapes;
mod sweep;
mod tables;
mod values;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use record::Record;
use regressions::{Comparison, Regression};
use serde_json::json;
use warpsmith::PTX;
use warpsmith_lab::bench::{self, cases};
use warpsmith_lab::measure::Bench;

use crate::error::{Error, Result};
use crate::output::Output;
use crate::progress;
use crate::report::outlets::{OptionalFile, Outlets};
use crate::report::{Hardware, saved};

#[derive(Args)]
pub struct BenchArgs {
    /// Only the cases with this in their label, which reads `matmul tiled f32 4000x4000x4000`
    filter: Option<String>,
    /// Which GPU to use, counted from 0
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "from")]
    device: u32,
    /// Measure nothing, and take the results from an earlier `bench --json`
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Fail if a case is slower than in this earlier `bench --json`, beyond the noise
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the results as CSV to FILE, or print that instead of the tables
    #[arg(long, value_name = "FILE")]
    csv: Option<Option<PathBuf>>,
    /// Write the chart of the f32 ladder to FILE, or print that instead of the tables
    #[arg(long, value_name = "FILE")]
    svg: Option<Option<PathBuf>>,
    /// Write the chart of the sweep of shapes to FILE, or print that instead of the tables
    #[arg(long, value_name = "FILE")]
    sweep_svg: Option<Option<PathBuf>>,
    /// Print the tables as a Markdown page
    #[arg(long)]
    markdown: bool,
}

pub fn run(args: &BenchArgs, prints_json: bool) -> Result<Output> {
    args.check_no_file_is_a_filter()?;
    let outlets = Outlets::new(prints_json)
        .with("--markdown", &args.markdown.then_some(None), tables::markdown)?
        .with("--csv", &args.csv, csv::render)?
        .with("--svg", &args.svg, ladder::render)?
        .with("--sweep-svg", &args.sweep_svg, sweep::render)?;
    let baseline: Option<Record> = args.baseline.as_deref().map(saved::read).transpose()?;
    let record = match &args.from {
        Some(path) => recall(path, args.filter.as_deref())?,
        None => measure(args)?,
    };

    let (mut text, mut json) = (tables::text(&record), json!(record));
    let comparison = baseline.map(|baseline| Comparison::new(&baseline, &record));
    if let Some(comparison) = &comparison {
        json["baseline"] = json!(comparison);
        let (then, now) = (&comparison.device, &record.hardware.device);
        if then != now {
            remark(&format!("warning: the baseline is from {then}, and this run from {now}\n"));
        }
        if outlets.prints_a_form() {
            remark(&comparison.summary());
        }
        text += &format!("\n{}", comparison.summary());
    }
    let (text, undelivered) = outlets.deliver(&record, text);
    Ok(Output { text, json, error: verdict(&record, comparison.as_ref()).err().or(undelivered) })
}

fn measure(args: &BenchArgs) -> Result<Record> {
    let filter = args.filter.as_deref().unwrap_or_default();
    let mut cases = cases::all();
    cases.retain(|case| case.label().contains(filter));
    if cases.is_empty() {
        return Err(Error::NoSuchCase { filter: filter.into() });
    }
    if args.svg.is_some() && !cases.iter().any(ladder::shows) {
        return Err(Error::NoRungs);
    }
    if args.sweep_svg.is_some() && !cases.iter().any(sweep::shows) {
        return Err(Error::NoSweep);
    }
    let bar = progress::Bar::new();
    let mut bench = Bench::open(args.device, PTX)?;
    let outcomes = bench::run(&mut bench, &cases, &bar.listener())?;
    Ok(Record::new(Hardware::of(bench.gpu()), args.filter.clone(), cases.iter().zip(outcomes)))
}

fn recall(path: &Path, filter: Option<&str>) -> Result<Record> {
    let mut record: Record = saved::read(path)?;
    if let Some(filter) = filter {
        record.narrow(filter);
        if record.results.is_empty() && record.skipped.is_empty() {
            return Err(Error::NoSuchCase { filter: filter.into() });
        }
    }
    Ok(record)
}

/// A missed target is no failure: targets are for one kind of card.
fn verdict(record: &Record, comparison: Option<&Comparison>) -> Result<()> {
    let wrong_results = record.wrong_results();
    let regressions = comparison.map_or(&[][..], |comparison| &comparison.regressions);
    if !wrong_results.is_empty() {
        Err(Error::WrongResults(wrong_results))
    } else if !regressions.is_empty() {
        Err(Error::Regressions(regressions.iter().map(Regression::describe).collect()))
    } else if record.results.is_empty() {
        Err(Error::AllSkipped)
    } else {
        Ok(())
    }
}

/// Says on stderr what stdout has no place for. If that is closed, nobody is listening.
fn remark(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

impl BenchArgs {
    /// `bench --csv sum` would measure everything, into a file named `sum`.
    fn check_no_file_is_a_filter(&self) -> Result<()> {
        let as_filter = |file: &OptionalFile| {
            let word = file.as_ref()?.as_ref()?.to_str()?;
            cases::all().iter().any(|case| case.label().contains(word)).then(|| word.to_owned())
        };
        let files = [("--csv", &self.csv), ("--svg", &self.svg), ("--sweep-svg", &self.sweep_svg)];
        for (option, file) in files {
            if let (None, Some(word)) = (&self.filter, as_filter(file)) {
                return Err(Error::FilterAsFile { option, word });
            }
        }
        Ok(())
    }
}
