//! The lines of a text file that hold something, whatever its encoding and its line ends.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use warpsmith_base::Progress;

use super::number;
use super::omissions::Omissions;
use crate::flaw::{Flaw, MAX_LINE_BYTES, Place};
use crate::problem::Result;
use crate::source::BINARY;

/// A line with no comment.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// From 1, as an editor counts.
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn column(self, column: usize) -> Place {
        Place { line: self.number, column }
    }
}

/// One pass over a file. All passes share its position, so a new one ends the last.
pub struct Lines<'a> {
    file: &'a File,
    input: BufReader<DecodeReaderBytes<&'a File, Vec<u8>>>,
    text: String,
    number: usize,
    first_wanted: usize,
    follows_cr: bool,
    omissions: Omissions,
    watcher: Option<(&'static str, &'a Progress)>,
}

impl<'a> Lines<'a> {
    pub fn new(mut file: &'a File) -> Result<Self> {
        file.rewind()?;
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        Ok(Self {
            file,
            input: BufReader::with_capacity(1 << 16, decoded),
            text: String::new(),
            number: 0,
            first_wanted: 0,
            follows_cr: false,
            omissions: Omissions::default(),
            watcher: None,
        })
    }

    pub fn reporting(self, activity: &'static str, progress: &'a Progress) -> Self {
        Self { watcher: Some((activity, progress)), ..self }
    }

    /// Leaves out the lines before the one with this `number`.
    pub fn skip_to(&mut self, number: usize) {
        self.first_wanted = number;
    }

    /// What has been left out so far, below the heading.
    pub fn omissions(&self) -> &Omissions {
        &self.omissions
    }

    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        const SEPARATORS: [char; 3] = [',', ';', '\t'];
        while self.advance()? {
            if is_comment(self.text.trim_start()) {
                self.omissions.pass_comment(self.number, self.text.trim());
                continue;
            }
            self.text.truncate(start_of_remark(&self.text));
            let is_content = |char: char| !char.is_whitespace() && !SEPARATORS.contains(&char);
            if !self.text.contains(is_content) {
                self.omissions.pass_empty(self.number, self.text.contains(SEPARATORS));
            } else if self.number < self.first_wanted {
                self.omissions.pass_heading();
            } else {
                self.omissions.pass_row();
                return Ok(Some(Line { number: self.number, text: &self.text }));
            }
        }
        Ok(None)
    }

    /// Reads up to the next LF, CRLF or CR, and tells whether there was a line.
    fn advance(&mut self) -> Result<bool> {
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.clear();
        self.number += 1;
        if self.follows_cr && self.fill()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        let end = loop {
            let place = Place { line: self.number, column: 1 };
            let piece = self.fill()?;
            let len = piece.iter().position(|byte| matches!(byte, b'\n' | b'\r' | 0));
            let (len, end) = len.map_or((piece.len(), None), |len| (len, Some(piece[len])));
            if bytes.len() + len > MAX_LINE_BYTES {
                return Err(Flaw::LongLine.at(place));
            }
            bytes.extend_from_slice(&piece[..len]);
            self.input.consume(len + usize::from(end.is_some()));
            if end.is_some() || len == 0 {
                break end;
            }
        };
        if end == Some(0) {
            return Err(BINARY);
        }
        self.follows_cr = end == Some(b'\r');
        // A header may be in an old encoding. No number is, so none is changed by this.
        self.text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok(end.is_some() || !self.text.is_empty())
    }

    fn fill(&mut self) -> Result<&[u8]> {
        if let (Some((activity, progress)), []) = (self.watcher, self.input.buffer()) {
            let (done, all) = (self.file.stream_position()?, self.file.metadata()?.len());
            progress.report(activity, done * 100 / all.max(1), 100);
        }
        Ok(self.input.fill_buf()?)
    }
}

fn is_comment(text: &str) -> bool {
    if !text.starts_with('#') {
        return ["%", "//", "```"].iter().any(|start| text.starts_with(start));
    }
    // A spreadsheet may start a row with `#N/A`, and a header with `#,`.
    let first_cell = text.split([',', ';', '\t', ' ']).next().unwrap_or(text);
    !(number::is_missing(first_cell) || text.starts_with("#,") || text.starts_with("#;"))
}

/// Where a comment at the end of a line starts, or else the line's length.
fn start_of_remark(text: &str) -> usize {
    let stands_alone =
        |&at: &usize| text[..at].ends_with([' ', '\t']) && text[at + 1..].starts_with(' ');
    text.match_indices('#').map(|(at, _)| at).find(stands_alone).unwrap_or(text.len())
}
