//! A run's report, for people.

use std::time::Duration;

use warpsmith::files::Shortest;
use warpsmith::run::{DeviceRun, Report, Sample};
use warpsmith::verify::Accuracy;
use warpsmith_device::Launch;

use crate::compute::{Finished, SmallResult};
use crate::tiers::Tiers;

/// Lines of a label and a text.
#[derive(Default)]
pub struct Lines(String);

impl Lines {
    pub fn add(&mut self, label: &str, text: impl AsRef<str>) {
        self.0 += &format!("{label:<9} {}\n", text.as_ref());
    }

    pub fn into_text(self) -> String {
        self.0
    }
}

pub fn report(finished: &Finished) -> String {
    let Finished { report, inputs, total, .. } = finished;
    let mut lines = Lines::default();
    lines.add(&report.task.op().to_string(), format!("{}, {inputs}", report.task));
    if let Some(reason) = &report.no_gpu {
        lines.add("no GPU", format!("{reason}; see `warpsmith doctor`"));
    }
    lines.add("device", device(report));
    match &report.on_device {
        Some(run) => add_device_run(&mut lines, report, run),
        None => lines.add("time", format!("{}{} on the CPU", time(report.time()), rate(report))),
    }
    if let Some(Sample { kernel, launch, blocks, accuracy }) = &report.sample {
        let share = format!("{blocks} of the {} blocks of {}", launch.grid.count(), kernel.name);
        let verdict = match accuracy {
            _ if *blocks == 0 && launch.grid.count() > 0 => "even one would take too long",
            None => "unchecked",
            Some(Accuracy { mismatch: None, .. }) => "right",
            Some(_) => "WRONG",
        };
        lines.add("emulator", format!("ran {share} ({}): {verdict}", grid(*launch)));
    }
    if let Some(result) = &finished.result {
        add_result(&mut lines, result);
    }
    if let Some(path) = &finished.saved_as {
        lines.add("saved", path.display().to_string());
    }
    for note in notes(finished) {
        lines.add("note", note);
    }
    lines.add("error", report.accuracy.map_or("not verified (--no-verify)".into(), accuracy));
    lines.add("total", time(*total));
    lines.into_text()
}

fn add_result(lines: &mut Lines, result: &SmallResult) {
    let rows = match result {
        SmallResult::Number(value) => &[vec![*value]][..],
        SmallResult::Vector(values) => std::slice::from_ref(values),
        SmallResult::Rows(rows) => rows,
    };
    let width = |col: usize| {
        rows.iter().map(|row| Shortest(row[col]).to_string().len()).max().unwrap_or_default()
    };
    for (nth, row) in rows.iter().enumerate() {
        let cell = |(col, &value)| format!("{:>1$}", Shortest(value), width(col));
        let cells = Vec::from_iter(row.iter().enumerate().map(cell));
        lines.add(if nth == 0 { "result" } else { "" }, cells.join("  "));
    }
}

fn add_device_run(lines: &mut Lines, report: &Report, run: &DeviceRun) {
    lines.add("kernel", format!("{}, {}", run.launched.name, grid(run.launch)));
    if let Some(breakdown) = &run.breakdown {
        lines.add("tiers", Tiers::from(breakdown).describe(breakdown.repaired.len()));
    }
    if run.gpu.is_none() {
        return lines.add(
            "time",
            format!("{} of CPU time, which says nothing of a GPU", time(run.kernel_time)),
        );
    }
    lines.add("upload", time(run.upload));
    lines.add(
        "compute",
        format!("{}{}, median of {}", time(run.kernel_time), rate(report), run.calls),
    );
    lines.add("download", time(run.download));

    let mut label = "speed-up";
    let mut add_speedup = |name: &str, theirs: Duration, remark: String| {
        if let Some(speedup) = report.speedup_over(theirs) {
            let digits = if speedup < 100.0 { 2 } else { 0 };
            lines.add(label, format!("{speedup:.digits$}x over {name} ({}{remark})", time(theirs)));
            label = "";
        }
    };
    for peer in &run.peers {
        let error = peer.relative_error.map(|error| format!(", error {error:.1e}"));
        add_speedup(peer.name, peer.time, error.unwrap_or_default());
    }
    if let Some(cpu) = report.cpu {
        let remark = if cpu.is_extrapolated { ", extrapolated" } else { "" };
        add_speedup("the CPU", cpu.time, format!(" on {}{remark}", cpu_threads()));
    }
}

/// Where the result was computed.
pub fn device(report: &Report) -> String {
    match report.on_device.as_ref().map(|run| &run.gpu) {
        Some(Some(gpu)) => gpu.name.clone(),
        Some(None) => "emulator".into(),
        None => format!("CPU, {}", cpu_threads()),
    }
}

/// Whatever went otherwise than the user might think.
pub fn notes(Finished { report, notes, .. }: &Finished) -> Vec<String> {
    let mut notes = notes.clone();
    let Some(run) = &report.on_device else { return notes };
    notes.extend(
        run.too_large.map(|kernel| format!("{} is faster, but needs more memory", kernel.name)),
    );
    notes.extend(fallback(run).map(|reason| {
        format!("{} fell back to {}, because {reason}", run.launched.name, run.kernel().name)
    }));
    notes
}

pub fn fallback(run: &DeviceRun) -> Option<&'static str> {
    let reason =
        "a value or a sum could be near f32::MAX, or the values span nearly all of its range";
    (run.kernel() != run.launched).then_some(reason)
}

pub fn cpu_threads() -> String {
    match rayon::current_num_threads() {
        1 => "1 thread".into(),
        threads => format!("{threads} threads"),
    }
}

pub fn accuracy(Accuracy { relative_error, mismatch }: Accuracy) -> String {
    let verdict = if mismatch.is_none() { "every element verified" } else { "WRONG" };
    format!("{relative_error:.1e} against f64; {verdict}")
}

fn grid(Launch { grid, block }: Launch) -> String {
    format!("grid {grid}, block {block}")
}

fn rate(report: &Report) -> String {
    match (report.tflops(), report.gbps()) {
        (Some(tflops), _) => format!(", {} TFLOP/s", three_digits(tflops)),
        (_, Some(gbps)) => format!(", {} GB/s", three_digits(gbps)),
        _ => String::new(),
    }
}

pub fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ 1.0.. => format!("{} s", three_digits(seconds)),
        seconds => format!("{} ms", three_digits(seconds * 1e3)),
    }
}

pub fn three_digits(value: f64) -> String {
    let decimals = if value > 0.0 { (2.0 - value.log10().floor()).clamp(0.0, 6.0) } else { 0.0 };
    format!("{value:.*}", decimals as usize)
}
