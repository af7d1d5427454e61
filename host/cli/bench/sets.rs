//! A run's general products, set by set, and what each set comes to.

use warpsmith_lab::bench::shapes::{Product, Set};

use super::record::{Record, Row};

/// The row of a general product.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub product: Product,
    pub occurrences: u32,
    pub row: &'a Row,
}

impl Entry<'_> {
    pub fn speedup(&self) -> Option<f64> {
        Some(self.row.main_baseline.ms? / self.row.ms?)
    }
}

pub fn entries(record: &Record, set: Set) -> Vec<Entry<'_>> {
    let entries = record.results.iter().filter_map(|row| {
        let general = row.subject.general.as_ref().filter(|general| general.set == set.name())?;
        let product = general.product(&row.subject.shape);
        Some(Entry { product, occurrences: general.occurrences, row })
    });
    entries.collect()
}

/// Those that have a speed-up, each with it.
pub fn timed(record: &Record, set: Set) -> Vec<(Entry<'_>, f64)> {
    entries(record, set).into_iter().filter_map(|it| Some((it, it.speedup()?))).collect()
}

pub fn geometric_mean(timed: &[(Entry, f64)]) -> f64 {
    (timed.iter().map(|(_, speedup)| speedup.ln()).sum::<f64>() / timed.len() as f64).exp()
}

/// Our milliseconds and cuBLAS's, with each product as often as it occurs.
pub fn totals(timed: &[(Entry, f64)]) -> [f64; 2] {
    let total = |ms: fn(&Row) -> Option<f64>| {
        timed.iter().filter_map(|(it, _)| Some(f64::from(it.occurrences) * ms(it.row)?)).sum()
    };
    [total(|row| row.ms), total(|row| row.main_baseline.ms)]
}
