//! All that is known when a run has ended.

use std::path::PathBuf;
use std::time::Duration;

use warpsmith_files::Dims;
use warpsmith_lab::run::Report;

/// A result with no longer side than this is printed.
const MAX_PRINTED_SIDE: usize = 10;

/// A report, with what only the command line knows.
pub struct Finished {
    pub report: Report,
    /// Where the inputs came from, in words.
    pub inputs: String,
    pub notes: Vec<String>,
    /// The result, if it is small.
    pub result: Option<SmallResult>,
    /// The file that holds the result.
    pub saved_as: Option<PathBuf>,
    /// Since the process started.
    pub total: Duration,
}

/// A result that is small enough to print.
pub enum SmallResult {
    Number(f32),
    Vector(Vec<f32>),
    Rows(Vec<Vec<f32>>),
    Matrices(Vec<Vec<Vec<f32>>>),
}

impl SmallResult {
    pub fn of(values: &[f32], Dims(sides): &Dims) -> Option<Self> {
        match sides[..] {
            [] => Some(Self::Number(values[0])),
            [1..=MAX_PRINTED_SIDE] => Some(Self::Vector(values.into())),
            [1..=MAX_PRINTED_SIDE, cols @ 1..=MAX_PRINTED_SIDE] => {
                Some(Self::Rows(values.chunks(cols).map(Vec::from).collect()))
            }
            [1..=MAX_PRINTED_SIDE, rows @ 1..=MAX_PRINTED_SIDE, cols @ 1..=MAX_PRINTED_SIDE] => {
                let matrix = |values: &[f32]| values.chunks(cols).map(Vec::from).collect();
                Some(Self::Matrices(values.chunks(rows * cols).map(matrix).collect()))
            }
            _ => None,
        }
    }
}
