//! Opens an input so that it can be read more than once, and tells its format from its first bytes.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use crate::npy;
use crate::problem::FileProblem;

/// What people mistake for a matrix. A Matrix Market file would even pass for a table.
const OTHER_FORMATS: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "a zip archive, such as .npz or .xlsx"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"\x89HDF", "an HDF5 file"),
    (b"MATLAB 5.0", "a MATLAB file"),
    (b"PAR1", "a Parquet file"),
    (b"%%MatrixMarket", "a Matrix Market file"),
];

const UTF16_MARKS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];

pub const BINARY: FileProblem = FileProblem::OtherFormat("binary data");

/// A file that can be rewound, by its format.
pub enum Source {
    Npy(File),
    Text(File),
}

impl Source {
    /// `-` stands for standard input.
    pub fn open(path: &Path) -> Result<Self, FileProblem> {
        if path == "-" {
            return Self::spool(io::stdin().lock());
        }
        let mut file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return Self::spool(file);
        }
        let format = Self::format_of(&start_of(&mut file)?)?;
        file.rewind()?;
        Ok(format(file))
    }

    /// Copies a pipe, which can be read only once. Its start is judged first, as junk may not end.
    fn spool(mut pipe: impl Read) -> Result<Self, FileProblem> {
        let start = start_of(&mut pipe)?;
        let format = Self::format_of(&start)?;
        let copy = || {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut start.chain(pipe), &mut file)?;
            file.rewind().map(|()| file)
        };
        copy().map(format).map_err(FileProblem::CannotSpool)
    }

    fn format_of(start: &[u8]) -> Result<fn(File) -> Self, FileProblem> {
        if start.starts_with(npy::MAGIC) {
            return Ok(Self::Npy);
        }
        if let Some((_, name)) = OTHER_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(FileProblem::OtherFormat(name));
        }
        let is_utf16 = UTF16_MARKS.iter().any(|mark| start.starts_with(mark));
        if start.contains(&0) && !is_utf16 { Err(BINARY) } else { Ok(Self::Text) }
    }
}

fn start_of(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    input.take(4096).read_to_end(&mut start)?;
    Ok(start)
}
