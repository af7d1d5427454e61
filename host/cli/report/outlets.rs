//! Where each form of a report goes: to its file, or to stdout in place of the tables.

use std::io::Write;
use std::path::PathBuf;

use warpsmith_files::Destination;

use crate::error::{Error, Result};

/// What clap makes of `--option [FILE]`: absent, alone, or with a file.
pub type OptionalFile = Option<Option<PathBuf>>;

type Render<R> = fn(&R) -> Result<String>;

/// The forms that were asked for, of a report of type `R`.
pub struct Outlets<R> {
    /// The option that has taken stdout.
    printing: Option<&'static str>,
    printed: Option<Render<R>>,
    files: Vec<(Destination, Render<R>)>,
}

impl<R> Outlets<R> {
    /// `json` is whether `--json` was given, which `main` prints.
    pub fn new(json: bool) -> Self {
        Self { printing: json.then_some("--json"), printed: None, files: Vec::new() }
    }

    /// Adds the form of `option` if it was given, and checks now that it has somewhere to go.
    pub fn with(
        mut self,
        option: &'static str,
        given: &OptionalFile,
        render: Render<R>,
    ) -> Result<Self> {
        match (given, self.printing) {
            (None, _) => {}
            (Some(Some(path)), _) => self.files.push((Destination::new(path)?, render)),
            (Some(None), Some(other)) => return Err(Error::BothPrint([other, option])),
            (Some(None), None) => (self.printing, self.printed) = (Some(option), Some(render)),
        }
        Ok(self)
    }

    /// Whether stdout carries a form other than the tables and the JSON.
    pub fn prints_a_form(&self) -> bool {
        self.printed.is_some()
    }

    /// Writes the files. Returns the text for stdout, by default `tables`, and the first error: one
    /// form that fails must not cost the others, which took long to measure.
    pub fn deliver(self, report: &R, tables: String) -> (String, Option<Error>) {
        let mut errors = Vec::new();
        for (destination, render) in self.files {
            let write =
                |form: String| Ok(destination.replace(|file| file.write_all(form.as_bytes()))?);
            errors.extend(render(report).and_then(write).err());
        }
        let printed = self.printed.map_or(Ok(tables), |render| render(report));
        let text = printed.map_err(|error| errors.push(error)).unwrap_or_default();
        (text, errors.into_iter().next())
    }
}
