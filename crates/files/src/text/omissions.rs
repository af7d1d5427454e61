//! The lines that are left out, but that may have been meant as rows.

/// The first line of each kind.
#[derive(Default)]
pub struct Omissions {
    /// It has separators, but nothing between them.
    empty_row: Option<usize>,
    /// A row may start like a comment: with `####`, `#1` or `% growth`.
    comment: Option<usize>,
    /// In a table of one column, this is how an empty cell looks.
    blank_before_a_row: Option<usize>,
    blank: Option<usize>,
    has_begun: bool,
}

impl Omissions {
    pub fn pass_heading(&mut self) {
        *self = Self { has_begun: true, ..Self::default() };
    }

    pub fn pass_row(&mut self) {
        (self.has_begun, self.blank_before_a_row) = (true, self.blank);
    }

    pub fn pass_empty(&mut self, line: usize, has_separators: bool) {
        if has_separators {
            self.empty_row.get_or_insert(line);
        } else if self.has_begun {
            self.blank.get_or_insert(line);
        }
    }

    /// Comments at the top are usual, so those count only if they look like `#1;2`.
    pub fn pass_comment(&mut self, line: usize, text: &str) {
        let is_like_a_row = text[1..].starts_with(char::is_alphanumeric)
            && text.ends_with(|char: char| char.is_ascii_digit());
        if is_like_a_row || self.has_begun && !text.starts_with("```") {
            self.comment.get_or_insert(line);
        }
    }

    pub fn notes(&self, is_one_column: bool) -> impl Iterator<Item = String> {
        let kinds = [
            ("rows of empty cells", self.empty_row),
            ("comments among the rows", self.comment),
            ("blank lines among the values", self.blank_before_a_row.filter(|_| is_one_column)),
        ];
        kinds.into_iter().filter_map(|(kind, first)| {
            first.map(|line| format!("skipped {kind}, the first on line {line}"))
        })
    }
}
