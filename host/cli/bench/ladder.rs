//! The ladder chart: a bar for each f32 rung, in reading order, and a line for cuBLAS.

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use warpsmith_base::Dtype;
use warpsmith_lab::bench::cases::{self, Case, Choice, LADDER_SIDE};
use warpsmith_ops::{Shape, Task, catalog};

use super::record::{Record, rate};
use crate::error::{Error, Result};
use crate::report::chart::{self, Canvas, Drawn, GREY, GRID, HEAD, INK, lettering};
use crate::report::ratio;
use crate::text::three_digits;

const TASK: Task =
    Task::Matmul(Shape { m: LADDER_SIDE, n: LADDER_SIDE, k: LADDER_SIDE }, Dtype::F32);

// In pixels.
const WIDTH: u32 = 820;
const RUNG: u32 = 30;
const NAMES: u32 = 130;
const FIGURES: u32 = 170;
const BASELINE_LABEL: u32 = 18;
const AXIS: u32 = 46;
const LEGEND: u32 = 32;

struct Rung<'a> {
    name: &'a str,
    tflops: f64,
    speedup: Option<f64>,
    /// Its name and TFLOP/s.
    baseline: Option<(&'a str, f64)>,
}

/// Whether the chart has a bar for `case`.
pub fn shows(case: &Case) -> bool {
    case.task == TASK && matches!(case.choice, Choice::Named(_))
}

pub fn render(record: &Record) -> Result<String> {
    let rungs = rungs(record);
    if rungs.is_empty() {
        return Err(Error::NoRungs);
    }
    let title = format!("f32 matrix multiplication at {LADDER_SIDE} cubed, one idea at a time");
    let height = HEAD + BASELINE_LABEL + RUNG * rungs.len() as u32 + AXIS + LEGEND;
    Ok(chart::svg((WIDTH, height), [&title, &record.hardware.describe()], |canvas| {
        chart::legend(canvas, (NAMES as i32, (height - LEGEND / 2) as i32))?;
        draw(canvas, &rungs)
    }))
}

fn rungs(record: &Record) -> Vec<Rung<'_>> {
    let rung = |name: &'static str| {
        let label = cases::label("matmul", name, "f32", &TASK.sides());
        let row = record.results.iter().find(|row| row.verified && row.subject.label() == label)?;
        let baseline = &row.main_baseline;
        Some(Rung {
            name,
            tflops: rate(TASK, row.ms?),
            speedup: baseline.speedup,
            baseline: baseline.name.as_deref().zip(baseline.ms.map(|ms| rate(TASK, ms))),
        })
    };
    catalog::by_name().filter_map(|entries| rung(entries[0].name)).collect()
}

/// The baseline was timed beside every rung. The line shows the middle one of those timings.
fn typical_baseline<'a>(rungs: &[Rung<'a>]) -> Option<(&'a str, f64)> {
    let mut baselines: Vec<_> = rungs.iter().filter_map(|rung| rung.baseline).collect();
    baselines.sort_by(|a, b| a.1.total_cmp(&b.1));
    baselines.get(baselines.len() / 2).copied()
}

fn draw(canvas: &Canvas, rungs: &[Rung]) -> Drawn {
    let baseline = typical_baseline(rungs);
    let rates = rungs.iter().map(|rung| rung.tflops).chain(baseline.map(|(_, tflops)| tflops));
    let (fastest, bottom) = (rates.fold(0.0, f64::max), -(rungs.len() as f64));
    let mut plot = ChartBuilder::on(canvas)
        .margin_top(HEAD + BASELINE_LABEL)
        .margin_bottom(LEGEND)
        .margin_left(NAMES)
        .margin_right(FIGURES)
        .x_label_area_size(AXIS)
        .build_cartesian_2d(0.0..fastest * 1.02, bottom..0.0)?;
    plot.configure_mesh()
        .disable_y_mesh()
        .max_light_lines(0)
        .x_labels(8)
        .x_label_formatter(&chart::tick)
        .bold_line_style(GRID)
        .axis_style(GREY)
        .label_style(lettering(16, GREY, HPos::Center))
        .x_desc("TFLOP/s")
        .draw()?;

    // The figures stand in columns of their own, where no line can cross them.
    let columns = [NAMES - 10, WIDTH - FIGURES + 64, WIDTH - 20].map(|x| x as i32);
    let write_line = |cells: [&str; 3], colour, y| {
        let style = lettering(17, colour, HPos::Right);
        cells.iter().zip(columns).try_for_each(|(cell, x)| canvas.draw_text(cell, &style, (x, y)))
    };
    let top = (HEAD + BASELINE_LABEL / 2) as i32 - 4;
    write_line(["", "TFLOP/s", if baseline.is_some() { "vs. cuBLAS" } else { "" }], GREY, top)?;
    for (nth, Rung { name, tflops, speedup, .. }) in rungs.iter().enumerate() {
        let middle = -(nth as f64 + 0.5);
        let corners = [(0.0, middle + 0.35), (*tflops, middle - 0.35)];
        plot.plotting_area().draw(&Rectangle::new(corners, chart::colour_of(name).filled()))?;
        let cells = [*name, &three_digits(*tflops), &speedup.map(ratio).unwrap_or_default()];
        write_line(cells, INK, plot.backend_coord(&(0.0, middle)).1)?;
    }

    let Some((name, tflops)) = baseline else { return Ok(()) };
    let ends = [0.0, bottom].map(|y| plot.backend_coord(&(tflops, y)));
    canvas.draw(&DashedPathElement::new(ends, 6, 4, INK.stroke_width(2)))?;
    let anchor = if tflops > 0.8 * fastest { HPos::Right } else { HPos::Center };
    let label = format!("{name}: {}", three_digits(tflops));
    canvas.draw_text(&label, &lettering(17, INK, anchor), (ends[0].0, top))
}
