//! The tables of `bench` for the library on real kinds of values.

use warpsmith_lab::baselines::SGEMM_AND_TF32;
use warpsmith_lab::bench::cases::{ERROR_FLOOR, MEAN_TARGET, shape_label};
use warpsmith_lab::generate::{Class, Distribution};

use super::cells::{error, verdict};
use super::record::{Baseline, Record, Row};
use crate::report::table::Column::{Numbers, Words};
use crate::report::table::Table;
use crate::report::{number, ratio};

pub fn tables(record: &Record) -> [Table<'static>; 3] {
    let rows = || record.results.iter().filter(|row| row.subject.data.is_some());
    let once = |row: &&Row| row.subject.products.is_none();
    let is_hostile = |row: &&Row| class(row) == Some(Class::Hostile);
    let real = Vec::from_iter(rows().filter(once).filter(|row| !is_hostile(row)));
    let errors =
        format!("An error should be at most SGEMM's, or {ERROR_FLOOR:e} if that is larger.");
    let hostile = "Here the speed-up is over our own FMA kernel.";
    let repeated = "These errors are those of the last result, and should be at most SGEMM's.";
    [
        table("The library on real values", real.iter().copied())
            .with_notes(mean(&real))
            .with_notes([errors]),
        table("The library on hostile values", rows().filter(is_hostile)).with_notes([hostile]),
        table("Repeated products with one orthogonal matrix", rows().filter(|row| !once(row)))
            .with_notes([repeated]),
    ]
}

fn class(row: &Row) -> Option<Class> {
    Distribution::named(row.subject.data.as_ref()?).map(Distribution::class)
}

fn mean(rows: &[&Row]) -> Option<String> {
    let logs: Vec<_> =
        rows.iter().map(|row| Some(row.main_baseline.speedup?.ln())).collect::<Option<_>>()?;
    let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
    let target = ratio(MEAN_TARGET) + verdict(Some(mean >= MEAN_TARGET));
    (rows.len() > 1)
        .then(|| format!("The geometric mean of the speed-ups is {} ({target}).", ratio(mean)))
}

fn table<'a>(title: &str, rows: impl Iterator<Item = &'a Row>) -> Table<'static> {
    let columns = [
        Words("data"),
        Numbers("products"),
        Words("M x N x K"),
        Words("computed by"),
        Numbers("ms"),
        Numbers("speed-up"),
        Words("target"),
        Numbers("error"),
        Words("its target"),
        Numbers("SGEMM ms"),
        Numbers("its error"),
        Numbers("TF32 ms"),
        Numbers("its error"),
    ];
    Table::new(title, columns, rows.map(line))
}

fn line(row: &Row) -> [String; 13] {
    let [[sgemm_ms, sgemm_error], [tf32_ms, tf32_error]] =
        SGEMM_AND_TF32.map(|name| match row.baseline(name) {
            Some(&Baseline { ms, error: Some(relative), .. }) => [number(ms), error(relative)],
            _ => ["not installed".into(), String::new()],
        });
    [
        row.subject.data.clone().unwrap_or_default(),
        row.subject.products.map(|count| count.to_string()).unwrap_or_default(),
        shape_label(&row.subject.shape),
        row.tiers
            .as_ref()
            .map(|tiers| tiers.describe(row.repaired_cells.unwrap_or(0)))
            .unwrap_or_default(),
        if row.verified { number(row.ms) } else { "WRONG".into() },
        row.main_baseline.speedup.map(ratio).unwrap_or_default(),
        row.target.map(|least| ratio(least) + verdict(row.target_met)).unwrap_or_default(),
        row.relative_error.map(error).unwrap_or_default(),
        verdict(row.error_met).trim_start_matches(": ").into(),
        sgemm_ms,
        sgemm_error,
        tf32_ms,
        tf32_error,
    ]
}
