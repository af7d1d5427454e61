//! What can be wrong with a file, and what to do about it.

use std::io;

use warpsmith_base::Dtype;

use crate::dims::Dims;
use crate::flaw::{Flaw, Place};
use crate::rounding::help_with_range;

pub type Result<T, E = FileProblem> = std::result::Result<T, E>;

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum FileProblem {
    #[error("cannot read it: {0}")]
    Unreadable(#[from] io::Error),
    #[error("cannot copy it to a temporary file: {0}")]
    CannotSpool(io::Error),
    #[error("cannot write it: {0}")]
    Unwritable(io::Error),
    #[error("it changed while it was read")]
    Changed,
    #[error("this is {0}, not a .npy file or a table of numbers")]
    OtherFormat(&'static str),
    #[error("its header is damaged: {0}")]
    BadHeader(String),
    #[error("it holds values of type {0}")]
    Dtype(String),
    #[error("it holds an array of {0}, not a matrix")]
    NotAMatrix(Dims),
    #[error("its header promises {promised} bytes of values, but {present} follow")]
    WrongLength { promised: u128, present: u64 },
    #[error("the value at {index:?} is {value:e}, which is beyond {dtype}")]
    OutOfRange { index: Vec<usize>, value: f64, dtype: Dtype },
    #[error("it holds no numbers")]
    NoNumbers,
    #[error("{0}: {1}")]
    Text(Place, Flaw),
    #[error("its extension names no format that can be written")]
    OtherExtension,
    #[error("text cannot hold this result ({0})")]
    NotForText(Dims),
}

impl FileProblem {
    pub(crate) fn help(&self) -> &'static str {
        match self {
            Self::Unreadable(_) => "check the path, and that it is a file that you may read",
            Self::CannotSpool(_) => "make room in the temporary folder, or give a plain file",
            Self::Unwritable(_) => {
                "check that the folder exists and has room, and that you may write there"
            }
            Self::Changed => "wait until it is written, and try again",
            Self::OtherFormat(_) => {
                "unpack it, export it as CSV in UTF-8, or save the array with `numpy.save`"
            }
            Self::BadHeader(_) | Self::WrongLength { .. } => {
                "copy the file again, or save it again"
            }
            Self::Dtype(_) => "save it as `array.astype(numpy.float32)`, if it holds real numbers",
            Self::NotAMatrix(_) => "save it with two dimensions, as `array.reshape(rows, columns)`",
            Self::OutOfRange { dtype, .. } => help_with_range(*dtype),
            Self::NoNumbers => "check that it is the right file, and that its export succeeded",
            Self::Text(_, flaw) => flaw.help(),
            Self::OtherExtension => "give `--out` a name that ends in .npy, .csv, .tsv or .txt",
            Self::NotForText(_) => "give `--out` a name that ends in .npy",
        }
    }
}

impl Flaw {
    pub(crate) fn at(self, place: Place) -> FileProblem {
        FileProblem::Text(place, self)
    }
}
