//! A problem, and the file that has it.

use std::path::{Path, PathBuf};

use crate::problem::FileProblem;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Its `Display` gives the file and the cause, and [`help`](Self::help) the next step.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    path: PathBuf,
    problem: FileProblem,
}

impl Error {
    /// The next step, in a line.
    pub fn help(&self) -> &'static str {
        self.problem.help()
    }
}

impl FileProblem {
    /// The error for a file that has it.
    pub fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), problem: self }
    }
}
