//! Lists in brackets, as NumPy, PyTorch and JSON print them: `[[1. 2.] [3. 4.]]`.
//!
//! Each innermost list is a row, however many lines it takes.

use super::lines::Lines;
use super::number::{Notation, Value, is_name};
use crate::dims::Dims;
use crate::flaw::{Flaw, Place};
use crate::problem::Result;

const WRAPPERS: [&str; 4] = ["array(", "np.array(", "matrix(", "tensor("];

/// Whether a file that starts with this line is in brackets. `[kg]` and `[Data]` are headings.
pub fn open(line: &str) -> bool {
    let line = unwrap(line);
    line.starts_with('[') && !tokens(line).nth(1).is_some_and(is_word)
}

/// Calls `visit` with each value, row by row, and returns their shape.
pub fn walk(lines: &mut Lines, mut visit: impl FnMut(Value) -> Result<()>) -> Result<Dims> {
    let (mut lists, mut place) = (Lists::default(), Place { line: 1, column: 1 });
    while let Some(line) = lines.next()? {
        place = line.column(1);
        for token in tokens(unwrap(line.text)) {
            let accepted = match token {
                "[" => lists.open(),
                "]" => lists.close(place.line),
                "," => lists.comma(),
                // The end of a wrapper, such as `dtype=float32)`.
                _ if lists.depth == 0 && (token == ")" || token.contains('=')) => Ok(()),
                text => {
                    let number = Notation::PLAIN.parse(text).map_err(|flaw| flaw.at(place))?;
                    lists.value().map_err(|flaw| flaw.at(place))?;
                    visit(Value { number, text, place })?;
                    place.column += 1;
                    Ok(())
                }
            };
            accepted.map_err(|flaw| flaw.at(place))?;
        }
    }
    lists.dims().map_err(|flaw| flaw.at(place))
}

fn is_word(token: &str) -> bool {
    token.contains(char::is_alphabetic) && is_name(token)
}

fn unwrap(line: &str) -> &str {
    let line = line.trim_start();
    WRAPPERS.iter().find_map(|wrapper| line.strip_prefix(wrapper)).unwrap_or(line)
}

/// Brackets, commas, and the words between them.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let end = text.find(['[', ']', ',', ' ', '\t']).map_or(text.len(), |end| end.max(1));
        let token;
        (token, text) = text.split_at(end);
        Some(token).filter(|token| !token.is_empty())
    })
}

/// What the tokens so far add up to.
#[derive(Default)]
struct Lists {
    depth: usize,
    /// Whether the rows are inside an outer list.
    is_nested: bool,
    /// The innermost list, until it is closed.
    row: Option<Row>,
    rows: usize,
    /// The length of the first row, and the line where it ends.
    first_row: Option<(usize, usize)>,
}

#[derive(Default)]
struct Row {
    values: usize,
    commas: usize,
}

impl Lists {
    fn open(&mut self) -> Result<(), Flaw> {
        let may_open = match self.depth {
            0 => !self.is_nested,
            1 => {
                self.row.as_ref().is_none_or(|row| row.values == 0)
                    && (self.is_nested || self.rows == 0)
            }
            _ => return Err(Flaw::Brackets("the lists are nested deeper than a matrix's")),
        };
        if !may_open {
            return Err(Flaw::Brackets("no list can start here"));
        }
        self.depth += 1;
        self.is_nested |= self.depth == 2;
        self.row = Some(Row::default());
        Ok(())
    }

    fn close(&mut self, on_line: usize) -> Result<(), Flaw> {
        self.depth = self.depth.checked_sub(1).ok_or(Flaw::Brackets("this `]` closes nothing"))?;
        let Some(Row { values: found, commas }) = self.row.take() else { return Ok(()) };
        if commas > 0 && commas + 1 < found {
            return Err(Flaw::Brackets("this list has commas between only some of its values"));
        }
        let (expected, line) = *self.first_row.get_or_insert((found, on_line));
        self.rows += 1;
        if found == expected { Ok(()) } else { Err(Flaw::Ragged { found, expected, line }) }
    }

    fn comma(&mut self) -> Result<(), Flaw> {
        let Some(row) = &mut self.row else { return Ok(()) };
        row.commas += 1;
        if row.commas > row.values { Err(Flaw::Empty) } else { Ok(()) }
    }

    fn value(&mut self) -> Result<(), Flaw> {
        self.row.as_mut().ok_or(Flaw::Brackets("this value is in no row"))?.values += 1;
        Ok(())
    }

    fn dims(&self) -> Result<Dims, Flaw> {
        match (self.depth, self.first_row) {
            (0, Some((len, _))) if self.rows == 1 && !self.is_nested => Ok(Dims(vec![len])),
            (0, Some((cols, _))) => Ok(Dims(vec![self.rows, cols])),
            _ => Err(Flaw::Brackets("the file ends before its last `]`")),
        }
    }
}
