//! The user's files: arrays in NumPy's .npy format or as text, and whatever else a command writes.
//! It knows no device.
//!
//! docs/files.md describes the formats.

mod destination;
mod dims;
mod error;
mod flaw;
mod npy;
mod problem;
mod reader;
mod rounding;
mod source;
mod text;
mod writer;

pub use destination::Destination;
pub use dims::Dims;
pub use error::{Error, Result};
pub use flaw::{Flaw, Place};
pub use problem::FileProblem;
pub use reader::Reader;
pub use text::{Assumptions, Mark, Shortest};
pub use writer::Writer;
