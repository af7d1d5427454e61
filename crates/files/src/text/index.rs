//! Whether a table's first column holds data, or only labels the rows.

use std::fs::File;

use super::assumptions::Assumptions;
use super::heading::Header;
use super::number::{is_name, is_number};
use super::table::Table;
use crate::flaw::{Flaw, Place};
use crate::problem::Result;

/// What the first column holds.
#[derive(Clone, Copy)]
enum Column {
    Names,
    /// No number, but not only names: dates, perhaps.
    Text,
    /// 0, 1, 2 as pandas counts, or 1, 2, 3 as R does.
    Count {
        from: usize,
        rows: usize,
    },
    /// It starts with a fraction, as few indexes do.
    Fractions,
    Other,
}

/// The number of columns that label the rows.
pub fn columns(
    file: &File,
    table: Table,
    header: Option<&Header>,
    assumptions: Assumptions,
    notes: &mut Vec<String>,
) -> Result<usize> {
    if table.width == 1 {
        return Ok(0);
    }
    let place = Place { line: table.first_line, column: 1 };
    let ask = || assumptions.index.map(usize::from).ok_or(Flaw::IndexInDoubt.at(place));
    // R's `write.table` has no cell above its index.
    let header = header.filter(|header| (table.width - 1..=table.width).contains(&header.width));
    let is_index_by_name = header.is_some_and(|header| header.names_an_index);
    let columns = match (header, first_column(file, table)?) {
        (Some(header), column) if header.unnamed > 0 && header.width == table.width => {
            // A lone name may be a title that was typed above the middle of the table.
            let is_lone = header.unnamed + 1 == header.width;
            let is_doubtful =
                is_lone && (header.unnamed > 1 || matches!(column, Column::Fractions));
            if is_doubtful && ask()? == 0 { 0 } else { header.unnamed.min(table.width - 1) }
        }
        _ if assumptions.index == Some(false) => 0,
        (Some(_), _) if assumptions.index == Some(true) => 1,
        (_, Column::Names) => 1,
        (_, Column::Count { .. }) if is_index_by_name => 1,
        _ if is_index_by_name => ask()?,
        (Some(header), _) if header.width < table.width && !header.may_be_title => ask()?,
        (Some(_), Column::Text | Column::Count { rows: 2.., .. }) => ask()?,
        (None, Column::Text | Column::Count { .. }) if assumptions.index.is_some() => ask()?,
        (None, Column::Count { from: 0, rows: 3.. }) => {
            notes.push(
                "read the first column as data; if it is an index, add `--assume index`".into(),
            );
            0
        }
        _ => 0,
    };
    match columns {
        0 => {}
        1 => notes.push("skipped the first column, which is an index".into()),
        _ => notes.push(format!("skipped the first {columns} columns, which are an index")),
    }
    Ok(columns)
}

fn first_column(file: &File, table: Table) -> Result<Column> {
    let mut so_far = None;
    table.all_rows(file, |line| {
        let cell = table.separator.cells(line.text).next().unwrap_or_default();
        let column = match (so_far, cell.parse::<usize>()) {
            (None, Ok(from @ (0 | 1))) => Column::Count { from, rows: 1 },
            (Some(Column::Count { from, rows }), Ok(nth)) if nth == from + rows => {
                Column::Count { from, rows: rows + 1 }
            }
            (None | Some(Column::Names), _) if is_name(cell) => Column::Names,
            (None | Some(Column::Names | Column::Text), _) if !is_number(cell) => Column::Text,
            (None, _) if cell.contains(['.', ',']) => Column::Fractions,
            _ => Column::Other,
        };
        so_far = Some(column);
        !matches!(column, Column::Fractions | Column::Other)
    })?;
    Ok(so_far.unwrap_or(Column::Other))
}
