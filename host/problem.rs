//! What is to be computed.

use std::fmt;

use crate::generate::{self, Distribution};
use crate::matrix::{Matrix, Size};
use crate::{Error, Progress, Result};

/// The `a` of SAXPY. It is no power of two, so the product has to be rounded.
pub const SAXPY_SCALE: f32 = 1.7;

/// An operation. Each has two inputs and one output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// c = a + b
    Vecadd,
    /// y = a * x + y
    Saxpy,
    /// C = A * B
    Matmul,
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Vecadd => "vecadd",
            Self::Saxpy => "saxpy",
            Self::Matmul => "matmul",
        })
    }
}

/// The sides of C (m x n) = A (m x k) * B (k x n).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The rows of A and of C.
    pub m: usize,
    /// The columns of B and of C.
    pub n: usize,
    /// The columns of A and the rows of B: the terms in each sum.
    pub k: usize,
}

impl Shape {
    /// The shape of the product of two matrices, if they have one.
    pub fn of_product(a: Size, b: Size) -> Result<Self> {
        if a.cols != b.rows {
            return Err(Error::ShapesDoNotFit { a, b });
        }
        Ok(Self { m: a.rows, n: b.cols, k: a.cols })
    }

    /// A multiplication and an addition for each term.
    pub fn flops(self) -> f64 {
        2.0 * self.m as f64 * self.n as f64 * self.k as f64
    }
}

/// An operation and its sizes: all that can be known before any data is in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Vectors of this length.
    Vecadd(usize),
    /// Vectors of this length.
    Saxpy(usize),
    /// Matrices of this shape.
    Matmul(Shape),
}

impl Task {
    /// Its operation.
    pub fn op(self) -> Op {
        match self {
            Self::Vecadd(_) => Op::Vecadd,
            Self::Saxpy(_) => Op::Saxpy,
            Self::Matmul(_) => Op::Matmul,
        }
    }

    /// The sizes of its inputs.
    pub fn inputs(self) -> [Size; 2] {
        match self {
            Self::Vecadd(len) | Self::Saxpy(len) => [Size::new(1, len); 2],
            Self::Matmul(Shape { m, n, k }) => [Size::new(m, k), Size::new(k, n)],
        }
    }

    /// The size of its output.
    pub fn output(self) -> Size {
        let [a, b] = self.inputs();
        Size::new(a.rows, b.cols)
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ([a, b], c) = (self.inputs(), self.output());
        match self {
            Self::Vecadd(len) => write!(f, "c = a + b, {len} elements"),
            Self::Saxpy(len) => write!(f, "y = {SAXPY_SCALE} * x + y, {len} elements"),
            Self::Matmul(_) => write!(f, "C ({c}) = A ({a}) * B ({b})"),
        }
    }
}

/// A task with its inputs.
#[derive(Clone, Debug)]
pub struct Problem {
    task: Task,
    inputs: [Matrix; 2],
    is_random: bool,
}

impl Problem {
    /// Independent random inputs. The same seed gives the same ones, on any number of cores.
    pub fn random(task: Task, from: Distribution, seed: u64, progress: &Progress) -> Result<Self> {
        let [a, b] = task.inputs();
        let mut inputs = [Matrix::zeros(a)?, Matrix::zeros(b)?];
        generate::fill(&mut inputs, from, seed, progress);
        Ok(Self { task, inputs, is_random: true })
    }

    /// The product of two given matrices.
    pub fn product(a: Matrix, b: Matrix) -> Result<Self> {
        let task = Task::Matmul(Shape::of_product(a.size(), b.size())?);
        Ok(Self { task, inputs: [a, b], is_random: false })
    }

    /// Its operation and sizes.
    pub fn task(&self) -> Task {
        self.task
    }

    /// Its inputs.
    pub fn inputs(&self) -> &[Matrix; 2] {
        &self.inputs
    }

    /// Whether its values are independent and centred on zero, so that rounding errors cancel.
    pub fn is_random(&self) -> bool {
        self.is_random
    }
}
