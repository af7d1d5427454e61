//! Reads NumPy's .npy format: a header that gives the type and the shape, and then the values.

use std::fs::File;
use std::io::{BufReader, Read, Seek};

use half::f16;
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use warpsmith_base::{Dtype, Progress};

use crate::dims::Dims;
use crate::problem::FileProblem;
use crate::rounding;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own limit. A matrix's header takes 128 bytes.
const MAX_HEADER_BYTES: u32 = 10_000;

/// Brackets nest deeper only in a structured type, which is of no use here.
const MAX_BRACKETS: usize = 4;

/// One for each of the 64 dimensions that NumPy allows, and for each of the header's 3 keys.
const MAX_COMMAS: usize = 64 + 3;

type ReadValues = fn(Npy, &mut [f32], Dtype, &Progress) -> Result<bool, FileProblem>;

/// A .npy file whose header is sound.
pub struct Npy {
    file: Box<NpyFile<BufReader<File>>>,
    dims: Dims,
    read_values: ReadValues,
}

impl Npy {
    /// Reads the header, and checks it against the file's length.
    pub fn open(mut file: File) -> Result<Self, FileProblem> {
        let present = check_preamble(&mut file)?;
        let file = NpyFile::new(BufReader::with_capacity(1 << 16, file)).map_err(|error| {
            FileProblem::BadHeader(error.to_string().lines().next().unwrap_or_default().to_owned())
        })?;
        let (read_values, value_bytes) = reader_of(&file.dtype())?;
        let side = |&side: &u64| usize::try_from(side).unwrap_or(usize::MAX);
        let dims = Dims(file.shape().iter().map(side).collect());
        let Some(promised) = dims.cells().checked_mul(value_bytes.into()) else {
            return Err(FileProblem::BadHeader(format!("a shape of {dims} overflows")));
        };
        if promised != u128::from(present) {
            return Err(FileProblem::WrongLength { promised, present });
        }
        Ok(Self { file: Box::new(file), dims, read_values })
    }

    pub fn dims(&self) -> &Dims {
        &self.dims
    }

    /// Fills `values` in row-major order, and tells whether any was rounded.
    pub fn read(
        self,
        values: &mut [f32],
        dtype: Dtype,
        progress: &Progress,
    ) -> Result<bool, FileProblem> {
        (self.read_values)(self, values, dtype, progress)
    }

    fn read_as<T: Number>(
        self,
        values: &mut [f32],
        dtype: Dtype,
        progress: &Progress,
    ) -> Result<bool, FileProblem> {
        let Self { file, dims: Dims(sides), .. } = self;
        let order = file.order();
        let numbers = file.data::<T>().map_err(|error| FileProblem::Dtype(error.to_string()))?;
        let mut was_rounded = false;
        for (nth, number) in numbers.enumerate() {
            let (value, is_exact) = number?.widen();
            let offset = match order {
                Order::C => nth,
                Order::Fortran => row_major_offset(nth, &sides),
            };
            let Some(rounded) = rounding::round(value, dtype) else {
                return Err(FileProblem::OutOfRange {
                    index: index_of(offset, &sides),
                    value,
                    dtype,
                });
            };
            values[offset] = rounded;
            was_rounded |= !(is_exact && rounding::is_exact(value, rounded));
            if nth % (1 << 20) == 0 {
                progress.report("reading", nth as u64, values.len() as u64);
            }
        }
        Ok(was_rounded)
    }
}

/// Where the `nth` value of an array in Fortran order, whose first index runs fastest, belongs.
fn row_major_offset(mut nth: usize, sides: &[usize]) -> usize {
    let mut offset = 0;
    for side in sides {
        (offset, nth) = (offset * side + nth % side, nth / side);
    }
    offset
}

/// The index of the value at a row-major `offset`.
fn index_of(mut offset: usize, sides: &[usize]) -> Vec<usize> {
    let mut index = vec![0; sides.len()];
    for (index, side) in index.iter_mut().zip(sides).rev() {
        (*index, offset) = (offset % side, offset / side);
    }
    index
}

/// Guards npyz, which allocates whatever a header claims and parses it by recursion. Returns the
/// bytes after the header, and leaves the file at its start.
fn check_preamble(file: &mut File) -> Result<u64, FileProblem> {
    let mut start = Vec::new();
    file.take(u64::from(MAX_HEADER_BYTES) + 12).read_to_end(&mut start)?;
    file.rewind()?;
    let file_bytes = file.metadata()?.len();
    let bad = |reason: &str| FileProblem::BadHeader(reason.to_owned());
    let (header_bytes, rest) = match *start.strip_prefix(MAGIC).ok_or(FileProblem::Changed)? {
        [1, _, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [_, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return Err(bad("it is cut short")),
    };
    if header_bytes > MAX_HEADER_BYTES {
        return Err(bad("it is far too long"));
    }
    let header = rest.get(..header_bytes as usize).ok_or_else(|| bad("it is cut short"))?;
    if header.iter().filter(|byte| b"([{".contains(byte)).count() > MAX_BRACKETS {
        return Err(FileProblem::Dtype("record".into()));
    }
    if header.iter().filter(|&&byte| byte == b',').count() > MAX_COMMAS {
        return Err(bad("it has too many dimensions"));
    }
    Ok(file_bytes.saturating_sub((start.len() - rest.len() + header.len()) as u64))
}

/// The function that reads values of this type, and the bytes of each.
fn reader_of(dtype: &DType) -> Result<(ReadValues, u64), FileProblem> {
    let DType::Plain(plain) = dtype else { return Err(FileProblem::Dtype("record".into())) };
    let read: ReadValues = match (plain.type_char(), plain.size_field()) {
        (TypeChar::Float, 2) => Npy::read_as::<f16>,
        (TypeChar::Float, 4) => Npy::read_as::<f32>,
        (TypeChar::Float, 8) => Npy::read_as::<f64>,
        (TypeChar::Int, 1) => Npy::read_as::<i8>,
        (TypeChar::Int, 2) => Npy::read_as::<i16>,
        (TypeChar::Int, 4) => Npy::read_as::<i32>,
        (TypeChar::Int, 8) => Npy::read_as::<i64>,
        (TypeChar::Uint, 1) => Npy::read_as::<u8>,
        (TypeChar::Uint, 2) => Npy::read_as::<u16>,
        (TypeChar::Uint, 4) => Npy::read_as::<u32>,
        (TypeChar::Uint, 8) => Npy::read_as::<u64>,
        (TypeChar::Bool, 1) => Npy::read_as::<bool>,
        _ => return Err(FileProblem::Dtype(plain.to_string())),
    };
    Ok((read, plain.size_field()))
}

/// A type that a file may hold.
trait Number: Deserialize {
    /// The nearest f64, and whether it is the same number.
    fn widen(self) -> (f64, bool);
}

macro_rules! numbers {
    (exact: $($exact:ty)*; long: $($long:ty)*) => {
        $(impl Number for $exact {
            fn widen(self) -> (f64, bool) {
                (self.into(), true)
            }
        })*
        $(impl Number for $long {
            fn widen(self) -> (f64, bool) {
                (self as f64, self as f64 as i128 == i128::from(self))
            }
        })*
    };
}

numbers!(exact: f16 f32 f64 i8 i16 i32 u8 u16 u32 bool; long: i64 u64);
