//! `roofline`: the limits of this card, and each kernel under them.

mod plot;
mod record;
mod tables;

use std::path::PathBuf;

use clap::Args;
use record::Record;
use serde_json::json;
use warpsmith::PTX;
use warpsmith_lab::measure::Bench;
use warpsmith_lab::roofline::Roofline;

use crate::error::Result;
use crate::output::Output;
use crate::progress;
use crate::report::outlets::Outlets;
use crate::report::{Hardware, saved};

#[derive(Args)]
pub struct RooflineArgs {
    /// Which GPU to use, counted from 0
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "from")]
    device: u32,
    /// Measure nothing, and take the results from an earlier `roofline --json`
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Write the chart to FILE, or print it instead of the tables
    #[arg(long, value_name = "FILE")]
    svg: Option<Option<PathBuf>>,
    /// Print the tables as a Markdown page
    #[arg(long)]
    markdown: bool,
}

pub fn run(args: &RooflineArgs, prints_json: bool) -> Result<Output> {
    let outlets = Outlets::new(prints_json)
        .with("--markdown", &args.markdown.then_some(None), tables::markdown)?
        .with("--svg", &args.svg, plot::render)?;
    let record = match &args.from {
        Some(path) => saved::read(path)?,
        None => measure(args.device)?,
    };
    let (text, error) = outlets.deliver(&record, tables::text(&record));
    Ok(Output { text, json: json!(record), error })
}

fn measure(device: u32) -> Result<Record> {
    let bar = progress::Bar::new();
    let mut bench = Bench::open(device, PTX)?;
    let roofline = Roofline::measure(&mut bench, &bar.listener())?;
    Ok(Record::new(Hardware::of(bench.gpu()), roofline))
}
