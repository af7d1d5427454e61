//! The roofline chart: speed against arithmetic intensity, both logarithmic, under the roofs.

use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::record::Record;
use crate::error::Result;
use crate::report::chart::{self, Canvas, Drawn, GREY, GRID, HEAD, INK, lettering};
use crate::text::three_digits;

// In pixels.
const SIZE: (u32, u32) = (900, 700);
const AXES: (u32, u32) = (86, 50);
const MARGIN: u32 = 200;
const LEGEND: u32 = 32;
const LINE: i32 = 17;
const LEADER: i32 = 36;

type Pixel = (i32, i32);

/// Words about a point, which may have to stand some way from it.
struct Label {
    point: Pixel,
    text: String,
    colour: RGBColor,
}

pub fn render(record: &Record) -> Result<String> {
    let titles = ["Roofline: what limits each kernel", &record.hardware.describe()];
    Ok(chart::svg(SIZE, titles, |canvas| {
        chart::legend(canvas, (AXES.0 as i32, (SIZE.1 - LEGEND / 2) as i32))?;
        draw(canvas, record)
    }))
}

fn draw(canvas: &Canvas, record: &Record) -> Drawn {
    let ridges = || record.peaks.iter().map(|peak| record.ridge(peak));
    let across = around(record.plotted().map(|row| row.intensity).chain(ridges()));
    let rates = record.plotted().map(|row| row.tflops).chain([record.memory_roof(across.start)]);
    let up = around(rates.chain(record.peaks.iter().map(|peak| peak.tflops)));
    let mut plot = ChartBuilder::on(canvas)
        .margin_top(HEAD)
        .margin_bottom(LEGEND)
        .margin_left(12)
        .margin_right(MARGIN)
        .y_label_area_size(AXES.0 - 12)
        .x_label_area_size(AXES.1)
        .build_cartesian_2d(across.clone().log_scale(), up.clone().log_scale())?;
    plot.configure_mesh()
        .max_light_lines(0)
        .x_label_formatter(&chart::tick)
        .y_label_formatter(&chart::tick)
        .bold_line_style(GRID)
        .axis_style(GREY)
        .label_style(lettering(16, GREY, HPos::Center))
        .x_desc("arithmetic intensity: operations a byte")
        .y_desc("TFLOP/s")
        .draw()?;
    let pixel = |intensity, tflops| plot.backend_coord(&(intensity, tflops));
    let on_slope = |intensity| pixel(intensity, record.memory_roof(intensity));

    let last_ridge = ridges().fold(across.start, f64::max);
    let slope = [across.start, last_ridge].map(on_slope);
    canvas.draw(&PathElement::new(slope, INK.stroke_width(2)))?;
    let mid_slope = (across.start * last_ridge).sqrt();
    let (x, y) = on_slope(mid_slope);
    let memory = format!("memory: {} GB/s", three_digits(record.bandwidth.gbps));
    canvas.draw_text(&memory, &lettering(16, INK, HPos::Right), (x - 8, y - 12))?;

    // Kernels of one operation share an intensity, so their labels stand in columns: beside the
    // points under the slope, and in the margin for the rest.
    let (mut under_slope, mut in_margin) = (Vec::new(), Vec::new());
    for peak in &record.peaks {
        let ends = [record.ridge(peak), across.end].map(|intensity| pixel(intensity, peak.tflops));
        canvas.draw(&PathElement::new(ends, INK.stroke_width(2)))?;
        let text = format!("{}: {}", peak.name(), three_digits(peak.tflops));
        in_margin.push(Label { point: ends[1], text, colour: INK });
    }
    for row in record.plotted() {
        let label = Label {
            point: pixel(row.intensity, row.tflops),
            text: format!("{}: {}", row.name(), three_digits(row.tflops)),
            colour: chart::colour_of(&row.kernel),
        };
        canvas.draw(&Circle::new(label.point, 4, label.colour.filled()))?;
        if row.intensity < mid_slope { &mut under_slope } else { &mut in_margin }.push(label);
    }
    let lowest_peak = record.peaks.iter().map(|peak| peak.tflops).fold(up.end, f64::min);
    let [top, lowest_roof, bottom] =
        [up.end, lowest_peak, up.start].map(|tflops| pixel(across.start, tflops).1);
    write_column(canvas, under_slope, lowest_roof + LINE..bottom)?;
    write_column(canvas, in_margin, top..bottom)
}

/// A range for a logarithmic axis, with some room at each end.
fn around(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (least, most) = values.fold((f64::MAX, 0.0), |(low, high), x| (x.min(low), x.max(high)));
    least / 2.0..most * 2.0
}

/// Writes the labels to the right of all their points, each with a line to its own.
fn write_column(canvas: &Canvas, mut labels: Vec<Label>, rows: Range<i32>) -> Drawn {
    labels.sort_by_key(|label| label.point.1);
    let edge = labels.iter().map(|label| label.point.0).max().unwrap_or_default();
    let heights = spread(labels.iter().map(|label| label.point.1), rows);
    labels.iter().zip(heights).try_for_each(|(Label { point, text, colour }, y)| {
        let leader = [*point, (edge, point.1), (edge + LEADER, y)];
        canvas.draw(&PathElement::new(leader, colour.mix(0.4)))?;
        canvas.draw_text(text, &lettering(16, *colour, HPos::Left), (edge + LEADER + 4, y))
    })
}

/// Heights near the `wanted` ones, which are in order, but a line apart and within `rows`.
fn spread(wanted: impl Iterator<Item = i32>, rows: Range<i32>) -> Vec<i32> {
    let mut heights = Vec::from_iter(wanted);
    let (mut highest, mut lowest) = (rows.start, rows.end);
    for y in &mut heights {
        *y = highest.max(*y);
        highest = *y + LINE;
    }
    for y in heights.iter_mut().rev() {
        *y = lowest.min(*y);
        lowest = *y - LINE;
    }
    heights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crowded_labels_move_apart_and_stay_on_the_chart() {
        let heights = spread([10, 10, 11, 100, 199, 200].into_iter(), 0..200);
        assert_eq!(heights, [10, 10 + LINE, 10 + 2 * LINE, 100, 200 - LINE, 200]);
    }
}
