//! What the comparison holds.

use std::time::Duration;

use warpsmith_base::Size;

use crate::verify::Accuracy;

/// A line of the comparison.
pub struct Entry {
    /// The language, and where it runs.
    pub name: &'static str,
    /// What it did, or why it was skipped.
    pub outcome: Result<Run, String>,
}

/// What an entry did.
pub struct Run {
    /// What ran it: an interpreter, a compiler, so many threads or a card.
    pub with: String,
    /// The top left corner of C that it computed. That is all of C, unless the entry is slow.
    pub slice: Size,
    /// How that slice compares with the reference.
    pub accuracy: Accuracy,
    /// For all of C, scaled up from the slice. A wrong result has none.
    pub time: Option<Duration>,
}
