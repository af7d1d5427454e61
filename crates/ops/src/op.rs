//! The operations.

use std::fmt;

/// An operation. Each has one or two inputs, and one output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// c = a + b
    Vecadd,
    /// y = a * x + y
    Saxpy,
    /// The sum of x.
    Sum,
    /// T = the transpose of A
    Transpose,
    /// C = A * B
    Matmul,
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Vecadd => "vecadd",
            Self::Saxpy => "saxpy",
            Self::Sum => "sum",
            Self::Transpose => "transpose",
            Self::Matmul => "matmul",
        })
    }
}
