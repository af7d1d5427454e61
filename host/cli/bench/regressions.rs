//! Holds a run against an earlier one, and finds what has become slower than noise can explain.

use serde::Serialize;

use super::record::{Record, Row, Subject};
use crate::text::{Lines, three_digits};

/// Two runs differ by more than the calls of one do: the card is warmer, or is another of its kind.
const LEAST_NOISE: f64 = 0.05;

/// About what device events resolve, which counts for kernels of a few microseconds.
const CLOCK_NOISE_MS: f64 = 0.001;

#[derive(Serialize)]
pub struct Comparison {
    /// That of the baseline.
    pub device: String,
    /// How many cases both runs have timed.
    compared: usize,
    pub regressions: Vec<Regression>,
    only_in_baseline: Vec<String>,
    only_in_this_run: Vec<String>,
}

#[derive(Serialize)]
pub struct Regression {
    case: String,
    baseline_ms: f64,
    ms: f64,
    /// The most that would have passed as noise.
    allowed_ms: f64,
}

impl Comparison {
    pub fn new(baseline: &Record, run: &Record) -> Self {
        let mut unmatched: Vec<_> = timed(baseline).collect();
        let (mut compared, mut regressions, mut only_in_this_run) = (0, Vec::new(), Vec::new());
        for (row, ms) in timed(run) {
            let Some(nth) = counterpart(&row.subject, &unmatched) else {
                only_in_this_run.push(row.subject.label());
                continue;
            };
            let (earlier, baseline_ms) = unmatched.remove(nth);
            let spreads = earlier.spread.unwrap_or(0.0) + row.spread.unwrap_or(0.0);
            let allowed_ms = baseline_ms * (1.0 + spreads.max(LEAST_NOISE)) + CLOCK_NOISE_MS;
            if ms > allowed_ms {
                let case = row.subject.label();
                regressions.push(Regression { case, baseline_ms, ms, allowed_ms });
            }
            compared += 1;
        }
        // What the filter left out was not asked for, so it is not missed.
        let filter = run.filter.as_deref().unwrap_or_default();
        let labels = unmatched.iter().map(|(row, _)| row.subject.label());
        let only_in_baseline = labels.filter(|label| label.contains(filter)).collect();
        let device = baseline.hardware.device.clone();
        Self { device, compared, regressions, only_in_baseline, only_in_this_run }
    }

    /// All but the regressions themselves, which the error names.
    pub fn summary(&self) -> String {
        let mut lines = Lines::default();
        let (slower, compared) = (self.regressions.len(), self.compared);
        lines.add("baseline", format!("{compared} compared, {slower} slower beyond the noise"));
        let sides =
            [("this run", &self.only_in_baseline), ("the baseline", &self.only_in_this_run)];
        for (side, labels) in sides {
            labels.iter().for_each(|label| lines.add("missing", format!("from {side}: {label}")));
        }
        lines.into_text()
    }
}

impl Regression {
    pub fn describe(&self) -> String {
        let [before, now] = [self.baseline_ms, self.ms].map(three_digits);
        let [rise, noise] =
            [self.ms, self.allowed_ms].map(|ms| 100.0 * (ms / self.baseline_ms - 1.0));
        format!("{}: {before} ms -> {now} ms (+{rise:.1}%; noise is {noise:.1}%)", self.case)
    }
}

fn timed(record: &Record) -> impl Iterator<Item = (&Row, f64)> {
    record.results.iter().filter(|row| row.verified).filter_map(|row| Some((row, row.ms?)))
}

/// The row of the same case. Where a file does not mark `auto`'s rows, they go by the kernel.
fn counterpart(subject: &Subject, earlier: &[(&Row, f64)]) -> Option<usize> {
    earlier.iter().position(|(Row { subject: other, .. }, _)| match other.auto.and(subject.auto) {
        Some(_) => other.label() == subject.label(),
        None => other.label_with(&other.kernel) == subject.label_with(&subject.kernel),
    })
}
