//! Works out where the numbers of a table are, and how they are written.

use std::fs::File;

use super::assumptions::Assumptions;
use super::cells::Separator;
use super::lines::{Line, Lines};
use super::number::{Mark, Notation, is_number};
use super::table::{MAX_HEADING_LINES, Table};
use super::{commas, heading, index};
use crate::problem::{FileProblem, Result};

/// Adds to `notes` whatever it skips or guesses.
pub fn table(file: &File, assumptions: Assumptions, notes: &mut Vec<String>) -> Result<Table> {
    let (separator, width) = typical_row(file)?;
    let mut table =
        Table { separator, first_line: 0, width, index_columns: 0, notation: Notation::PLAIN };
    let header = heading::skip(file, &mut table, assumptions, notes)?;
    if assumptions.header == Some(true) && header.is_none() {
        let (line, remedy) = (table.first_line, "put `#` before it to skip it");
        notes.push(format!("read line {line} as data in spite of `--assume header`; {remedy}"));
    }
    if commas::are_inside_numbers(file, table, header.as_ref(), assumptions, notes)? {
        (table.separator, table.width) = (Separator::None, 1);
    }
    commas::check_separator(file, table, assumptions)?;
    table.index_columns = index::columns(file, table, header.as_ref(), assumptions, notes)?;
    if let Some(header) = header {
        header.check_width(table, notes)?;
    }
    table.notation = commas::notation(file, table, assumptions)?;
    if assumptions.index == Some(true) && table.index_columns == 0 {
        notes.push("found no index to skip, in spite of `--assume index`".into());
    }
    match (table.notation.mark, assumptions.decimal) {
        (Mark::Comma, _) => notes.push("read with decimal commas".into()),
        (Mark::Point, Some(Mark::Comma)) => {
            notes.push("found no decimal commas, in spite of `--assume decimal-comma`".into());
        }
        (Mark::Point, _) => {}
    }
    Ok(table)
}

/// The separator and the width of the line near the top that looks most like a row. A title cannot
/// be asked, as it may hold any of the separators.
fn typical_row(file: &File) -> Result<(Separator, usize)> {
    let mut best = None;
    let mut lines = Lines::new(file)?;
    for _ in 0..MAX_HEADING_LINES {
        let Some(line) = lines.next()? else { break };
        // Of equal fits, the later line and the earlier separator win.
        let separators = Separator::ALL.into_iter().rev().filter(|it| it.may_part(line.text));
        let fits = separators.map(|separator| Fit::of(line, separator));
        best = best.into_iter().chain(fits).max_by_key(|fit| fit.likeness);
        if best.is_some_and(|fit| fit.likeness >= Likeness::OneNumber) {
            break;
        }
    }
    let Fit { separator, width, .. } = best.ok_or(FileProblem::NoNumbers)?;
    Ok((separator, width))
}

/// What a separator makes of a line.
#[derive(Clone, Copy)]
struct Fit {
    separator: Separator,
    width: usize,
    likeness: Likeness,
}

/// How much a line looks like a row, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    NoNumbers,
    SomeNumbers,
    LabelAndNumbers,
    OneNumber,
    Numbers,
}

impl Fit {
    fn of(line: Line, separator: Separator) -> Self {
        let mut cells = separator.cells(line.text);
        let first = cells.next().unwrap_or_default();
        let count = |(all, numbers), cell| (all + 1, numbers + usize::from(is_number(cell)));
        let (others, numbers) = cells.fold((0, 0), count);
        let likeness = match (is_number(first), numbers) {
            (false, 0) => Likeness::NoNumbers,
            _ if numbers < others || first.contains([';', '\t']) => Likeness::SomeNumbers,
            (false, _) => Likeness::LabelAndNumbers,
            (true, 0) => Likeness::OneNumber,
            (true, _) => Likeness::Numbers,
        };
        // A lone number shows no separator, but the next may be `1,5`.
        let separator =
            if others == 0 && !line.text.contains(';') { Separator::Comma } else { separator };
        Self { separator, width: others + 1, likeness }
    }
}
