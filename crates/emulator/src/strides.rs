//! Which elements of its variable a strided view has.

/// Cell (`row`, `col`) is element `row * row_stride + col * col_stride` of the variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strides {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// The elements from a cell to the one below it.
    pub row_stride: usize,
    /// The elements from a cell to the one on its right.
    pub col_stride: usize,
}

impl Strides {
    /// The elements from the first cell to the last.
    pub fn span(self) -> usize {
        match (self.rows.checked_sub(1), self.cols.checked_sub(1)) {
            (Some(row), Some(col)) => row * self.row_stride + col * self.col_stride + 1,
            _ => 0,
        }
    }

    /// The row and column of a cell that is the `nth` element, if there is one.
    pub(crate) fn cell(self, nth: usize) -> Option<(usize, usize)> {
        let (down, across) = ((self.rows, self.row_stride), (self.cols, self.col_stride));
        if self.row_stride >= self.col_stride {
            solve(nth, down, across)
        } else {
            solve(nth, across, down).map(|(col, row)| (row, col))
        }
    }
}

/// Splits `nth` into steps along two axes, each a length and a stride. Unless the lines of the
/// `minor` one interleave, the first try decides.
fn solve(nth: usize, major: (usize, usize), minor: (usize, usize)) -> Option<(usize, usize)> {
    let most = nth.checked_div(major.1).unwrap_or(0).min(major.0.checked_sub(1)?);
    let reach = minor.0.checked_sub(1)? * minor.1;
    let tries = (0..=most).rev().map(|steps| (steps, nth - steps * major.1));
    let (steps, rest) = (tries.take_while(|&(_, rest)| rest <= reach))
        .find(|(_, rest)| rest.is_multiple_of(minor.1))?;
    Some((steps, rest.checked_div(minor.1).unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_has_a_cell_exactly_if_one_lies_on_it() {
        for code in 0..4 * 4 * 6 * 6 {
            let (rows, cols, row_stride, col_stride) =
                (code % 4, code / 4 % 4, code / 16 % 6, code / 96);
            let strides = Strides { rows, cols, row_stride, col_stride };
            for nth in 0..25 {
                let cells = (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col)));
                let on_it: Vec<_> =
                    cells.filter(|(row, col)| row * row_stride + col * col_stride == nth).collect();
                let is_right = strides.cell(nth).map_or(on_it.is_empty(), |at| on_it.contains(&at));
                assert!(is_right, "element {nth} of {strides:?}");
            }
        }
    }
}
