//! Reads an array in two steps, so that its size can be judged before any of it is allocated.

use std::path::{Path, PathBuf};

use warpsmith_base::{Dtype, Progress, Size};

use crate::dims::Dims;
use crate::error::Result;
use crate::npy::Npy;
use crate::problem::FileProblem;
use crate::source::Source;
use crate::text::{Assumptions, Text};

/// A file that is known to hold an array.
pub struct Reader {
    path: PathBuf,
    format: Format,
}

enum Format {
    Npy(Npy),
    Text(Text),
}

impl Reader {
    /// Checks the file and finds its shape, but keeps none of its values.
    pub fn open(path: &Path, assumptions: Assumptions, progress: &Progress) -> Result<Self> {
        let format = Source::open(path).and_then(|source| match source {
            Source::Npy(file) => Npy::open(file).map(Format::Npy),
            Source::Text(file) => Text::open(file, assumptions, progress).map(Format::Text),
        });
        Ok(Self { path: path.to_owned(), format: format.map_err(|problem| problem.at(path))? })
    }

    /// The file's name, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The shape of the array.
    pub fn dims(&self) -> &Dims {
        match &self.format {
            Format::Npy(npy) => npy.dims(),
            Format::Text(text) => text.dims(),
        }
    }

    /// The size of the array as a matrix, if it is one.
    pub fn size(&self) -> Result<Size> {
        let dims = self.dims();
        dims.as_matrix().ok_or_else(|| FileProblem::NotAMatrix(dims.clone()).at(&self.path))
    }

    /// What is skipped, and what could have been read in another way.
    pub fn notes(&self) -> &[String] {
        match &self.format {
            Format::Npy(_) => &[],
            Format::Text(text) => text.notes(),
        }
    }

    /// Fills `values`, which must have a place for each cell, row by row. Returns whether any lost
    /// digits to become a `dtype`.
    pub fn read(self, values: &mut [f32], dtype: Dtype, progress: &Progress) -> Result<bool> {
        assert_eq!(values.len() as u128, self.dims().cells());
        let was_rounded = match self.format {
            Format::Npy(npy) => npy.read(values, dtype, progress),
            Format::Text(text) => text.read(values, dtype, progress),
        };
        was_rounded.map_err(|problem| problem.at(&self.path))
    }
}
