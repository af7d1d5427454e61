//! What `--assume` says.

use super::number::Mark;

/// The user's answers to what a file may leave in doubt. They never overrule what it makes plain.
#[derive(Clone, Copy, Debug, Default)]
pub struct Assumptions {
    /// Whether a first row that could be data, such as `0,1,2`, names the columns.
    pub header: Option<bool>,
    /// Whether a first column that could be data only labels the rows.
    pub index: Option<bool>,
    /// The decimal mark of a number such as `1,234`.
    pub decimal: Option<Mark>,
    /// Whether lines such as `1,25` are known to be several columns.
    pub columns: bool,
}
