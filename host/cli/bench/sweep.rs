//! The chart of the sweep: a dot for each product, at its size and its speed-up.

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use warpsmith_lab::bench::cases::{Case, Choice};
use warpsmith_lab::bench::shapes::Set;

use super::record::Record;
use super::sets::{self, Entry};
use crate::error::{Error, Result};
use crate::report::chart::{self, Canvas, Drawn, GREY, GRID, HEAD, INK, lettering};
use crate::report::ratio;

// In pixels.
const WIDTH: u32 = 820;
const HEIGHT: u32 = 500;
const AXIS: u32 = 50;
const LINE_LABELS: u32 = 130;
const LEGEND: u32 = 32;
const DOT: i32 = 4;

/// Whether the chart has a dot for `case`.
pub fn shows(case: &Case) -> bool {
    matches!(case.choice, Choice::Shapes(member) if member.set == Set::Sweep)
}

pub fn render(record: &Record) -> Result<String> {
    let timed = sets::timed(record, Set::Sweep);
    if timed.is_empty() {
        return Err(Error::NoSweep);
    }
    let title = format!("f32 products of {} shapes and layouts, against cuBLAS SGEMM", timed.len());
    Ok(chart::svg((WIDTH, HEIGHT), [&title, &record.hardware.describe()], |canvas| {
        let (x, y) = (20 + AXIS as i32, (HEIGHT - LEGEND / 2) as i32);
        chart::legend(canvas, (x, y))?;
        canvas.draw(&Circle::new((x + 266, y), DOT, INK.stroke_width(2)))?;
        let hollow = "hollow: a side is no multiple of 4";
        canvas.draw_text(hollow, &lettering(16, INK, HPos::Left), (x + 278, y))?;
        draw(canvas, &timed)
    }))
}

/// The binary logarithm of the side of a cube that takes as many operations.
fn log_side(entry: &Entry) -> f64 {
    entry.product.sides().iter().map(|&side| (side.max(1) as f64).log2()).sum::<f64>() / 3.0
}

fn draw(canvas: &Canvas, timed: &[(Entry, f64)]) -> Drawn {
    let sides = || timed.iter().map(|(entry, _)| log_side(entry));
    let (left, right) = (sides().fold(8.0, f64::min) - 0.1, sides().fold(13.0, f64::max) + 0.1);
    let top = 1.08 * timed.iter().map(|&(_, speedup)| speedup).fold(1.0, f64::max);
    let mut plot = ChartBuilder::on(canvas)
        .margin_top(HEAD)
        .margin_bottom(LEGEND)
        .margin_left(20)
        .margin_right(LINE_LABELS)
        .x_label_area_size(AXIS)
        .y_label_area_size(AXIS)
        .build_cartesian_2d(left..right, 0.0..top)?;
    plot.configure_mesh()
        .max_light_lines(0)
        .x_labels(7)
        .y_labels(8)
        .x_label_formatter(&|log| format!("{:.0}", log.exp2()))
        .y_label_formatter(&chart::tick)
        .bold_line_style(GRID)
        .axis_style(GREY)
        .label_style(lettering(16, GREY, HPos::Center))
        .x_desc("cube root of M N K")
        .y_desc("speed-up")
        .draw()?;

    let mean = sets::geometric_mean(timed);
    // The labels lean away from each other, as the two lines may meet.
    let lean = if mean > 1.0 { 7 } else { -7 };
    let of_mean = format!("geo. mean {}", ratio(mean));
    for (level, label, shift) in [(1.0, "cuBLAS", lean), (mean, &of_mean, -lean)] {
        let ends @ [_, (x, y)] = [left, right].map(|x| plot.backend_coord(&(x, level)));
        canvas.draw(&DashedPathElement::new(ends, 6, 4, INK.stroke_width(1)))?;
        canvas.draw_text(label, &lettering(16, INK, HPos::Left), (x + 6, y + shift))?;
    }
    timed.iter().try_for_each(|(entry, speedup)| {
        let colour = chart::colour_of(&entry.row.subject.kernel);
        let is_aligned = entry.product.sides().iter().all(|side| side % 4 == 0);
        let style = if is_aligned { colour.filled() } else { colour.stroke_width(2) };
        canvas.draw(&Circle::new(plot.backend_coord(&(log_side(entry), *speedup)), DOT, style))
    })
}
