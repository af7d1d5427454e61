//! Reads numbers as people type or export them.
//!
//! The file is read several times, a line at a time: to find its layout, then to check and count
//! its values, and at last to keep them. So nothing large is allocated for a file that is refused.

mod assumptions;
mod brackets;
mod cells;
mod commas;
mod detect;
mod heading;
mod index;
mod lines;
mod number;
mod omissions;
mod table;

use std::fs::File;

pub use assumptions::Assumptions;
use lines::Lines;
use number::Value;
pub use number::{Mark, Shortest};
use table::Table;
use warpsmith_base::{Dtype, Progress};

use crate::dims::Dims;
use crate::flaw::Flaw;
use crate::problem::{FileProblem, Result};
use crate::rounding;

/// A text file whose every value is a number.
pub struct Text {
    file: File,
    layout: Layout,
    dims: Dims,
    notes: Vec<String>,
}

enum Layout {
    Table(Table),
    Brackets,
}

impl Text {
    pub fn open(file: File, assumptions: Assumptions, progress: &Progress) -> Result<Self> {
        let mut notes = Vec::new();
        let mut lines = Lines::new(&file)?;
        let layout = if brackets::open(lines.next()?.ok_or(FileProblem::NoNumbers)?.text) {
            Layout::Brackets
        } else {
            Layout::Table(detect::table(&file, assumptions, &mut notes)?)
        };
        let mut lines = Lines::new(&file)?.reporting("checking the file", progress);
        let dims = layout.walk(&mut lines, |_| Ok(()))?;
        notes.extend(lines.omissions().notes(matches!(dims.0[..], [_, 1])));
        if let (Layout::Brackets, [_]) = (&layout, &dims.0[..]) {
            notes.push(format!("read its one list as {dims}"));
        }
        Ok(Self { file, layout, dims, notes })
    }

    pub fn dims(&self) -> &Dims {
        &self.dims
    }

    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Fills `values` row by row, and tells whether any lost digits.
    pub fn read(self, values: &mut [f32], dtype: Dtype, progress: &Progress) -> Result<bool> {
        let (mut slots, mut was_rounded) = (values.iter_mut(), false);
        let mut lines = Lines::new(&self.file)?.reporting("reading", progress);
        let dims = self.layout.walk(&mut lines, |Value { number, text, place }| {
            let beyond = || Flaw::OutOfRange(text.into(), dtype).at(place);
            let rounded = rounding::round(number, dtype).ok_or_else(beyond)?;
            was_rounded = was_rounded || loses_digits(number, rounded);
            *slots.next().ok_or(FileProblem::Changed)? = rounded;
            Ok(())
        })?;
        if dims == self.dims { Ok(was_rounded) } else { Err(FileProblem::Changed) }
    }
}

impl Layout {
    /// Calls `visit` with each value, row by row, and returns their shape.
    fn walk(&self, lines: &mut Lines, visit: impl FnMut(Value) -> Result<()>) -> Result<Dims> {
        match self {
            Self::Table(table) => table.walk(lines, visit),
            Self::Brackets => brackets::walk(lines, visit),
        }
    }
}

/// No f32 is exactly 0.1, but one is written so, and to call that one rounded would be noise.
fn loses_digits(number: f64, rounded: f32) -> bool {
    !rounding::is_exact(number, rounded) && format!("{rounded:e}").parse() != Ok(number)
}
