//! A launch's counts as a table, for the terminal and for the page.

use warpsmith_runtime::profile::{Counts, Entry, Operation, Profile};

use super::intensity;
use crate::text::three_digits;

pub const HEADER: [&str; 11] = [
    "line",
    "what",
    "of",
    "requests",
    "lanes",
    "sectors",
    "each",
    "conflicts",
    "bytes",
    "flops",
    "per byte",
];

/// The columns that do not hold numbers.
pub const TEXT_COLUMNS: usize = 3;

type Row = [String; HEADER.len()];

/// A row for each entry, and then one for each operation in total.
pub fn rows(profile: &Profile) -> Vec<Row> {
    let mut rows = Vec::new();
    for line in profile.lines() {
        let mut place = line[0].at.short();
        for Entry { operation, variable, counts, .. } in line {
            let name = variable.map_or("", |variable| variable.name);
            rows.push(row(
                std::mem::take(&mut place),
                *operation,
                name,
                *counts,
                global_bytes(line),
            ));
        }
    }
    let mut operations: Vec<_> = profile.entries.iter().map(|entry| entry.operation).collect();
    operations.sort();
    operations.dedup();
    let mut place = String::from("total");
    for operation in operations {
        let counts = profile.total(|other| other == operation);
        rows.push(row(
            std::mem::take(&mut place),
            operation,
            "",
            counts,
            global_bytes(&profile.entries),
        ));
    }
    rows
}

pub fn global_bytes(entries: &[Entry]) -> u64 {
    Counts::total(entries, Operation::is_global).bytes_moved
}

fn row(place: String, operation: Operation, name: &str, counts: Counts, global_bytes: u64) -> Row {
    let whole = |count: u64| if count > 0 { count.to_string() } else { String::new() };
    let mean = |count: u64| {
        if count > 0 {
            format!("{:.1}", count as f64 / counts.requests as f64)
        } else {
            String::new()
        }
    };
    [
        place,
        operation.name().into(),
        name.into(),
        whole(counts.requests),
        mean(counts.lanes),
        whole(counts.sectors),
        mean(counts.sectors),
        if operation.is_shared() { counts.bank_conflicts.to_string() } else { String::new() },
        whole(counts.bytes_moved),
        whole(counts.flops),
        intensity(counts.flops as f64, global_bytes).map(three_digits).unwrap_or_default(),
    ]
}
