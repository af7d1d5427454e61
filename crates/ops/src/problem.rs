//! What is to be computed, down to the place of every cell.

use warpsmith_base::{Dtype, Size};

use crate::layout::MatrixLayout;
use crate::op::Op;
use crate::task::{SAXPY_SCALE, Shape, Task};

/// C = alpha * op(A, B) + beta * C. A side whose factor is zero is not read.
///
/// The constructors give `None` if the sizes do not fit together.
#[derive(Clone, Copy, Debug)]
pub struct Problem {
    pub(crate) op: Op,
    pub(crate) alpha: f32,
    pub(crate) beta: f32,
    /// Of A, B and C. That of an operand that the operation lacks is empty.
    pub(crate) layouts: [MatrixLayout; 3],
}

impl Problem {
    /// A task on dense, row-major operands, each at the start of its memory.
    pub fn dense(task: Task) -> Self {
        let (alpha, beta) = if task.op() == Op::Saxpy { (SAXPY_SCALE, 1.0) } else { (1.0, 0.0) };
        let layouts = task.operands().map(|size| MatrixLayout::dense(size, task.dtype()));
        Self { op: task.op(), alpha, beta, layouts }
    }

    /// C = alpha * A * B + beta * C
    pub fn gemm(alpha: f32, beta: f32, layouts @ [a, b, c]: [MatrixLayout; 3]) -> Option<Self> {
        let fits = a.size.cols == b.size.rows && c.size == Size::new(a.size.rows, b.size.cols);
        // A sum of no terms is zero, even times infinity.
        let alpha = if a.is_empty() || c.is_empty() { 0.0 } else { alpha };
        fits.then_some(Self { op: Op::Matmul, alpha, beta, layouts })
    }

    /// y = alpha * x + y
    pub fn saxpy(alpha: f32, x: MatrixLayout, y: MatrixLayout) -> Option<Self> {
        (x.size == y.size).then(|| Self::axpby(alpha, x, 1.0, y))
    }

    /// c = a + b
    pub fn vecadd(layouts @ [a, b, c]: [MatrixLayout; 3]) -> Option<Self> {
        let fits = a.size == c.size && b.size == c.size;
        fits.then_some(Self { op: Op::Vecadd, alpha: 1.0, beta: 0.0, layouts })
    }

    /// t = the transpose of a
    pub fn transpose(a: MatrixLayout, t: MatrixLayout) -> Option<Self> {
        (a.size.transposed() == t.size).then(|| Self::of_one_input(Op::Transpose, a, t))
    }

    /// The sum of all cells of x, as one f32 at the start of the output.
    pub fn sum(x: MatrixLayout) -> Self {
        Self::of_one_input(Op::Sum, x, MatrixLayout::dense(Size::new(1, 1), Dtype::F32))
    }

    /// The layouts of A, B and C.
    pub fn layouts(&self) -> [MatrixLayout; 3] {
        self.layouts
    }

    /// For a product with a column-major C: the same as a row-major one, which is the transpose of B
    /// times that of A.
    pub(crate) fn by_rows(&self) -> Option<Self> {
        let [a, b, c] = self.layouts.map(MatrixLayout::transposed);
        let is_column_major = c.strides[1] < c.strides[0] && !c.is_empty();
        (self.op == Op::Matmul && is_column_major).then_some(Self { layouts: [b, a, c], ..*self })
    }

    /// y = alpha * x + beta * y, which also copies and converts.
    pub(crate) fn axpby(alpha: f32, x: MatrixLayout, beta: f32, y: MatrixLayout) -> Self {
        Self { alpha, beta, ..Self::of_one_input(Op::Saxpy, x, y) }
    }

    /// Whether its factors are those that the kernels of its operation apply by themselves.
    pub(crate) fn is_plain(&self) -> bool {
        match self.op {
            Op::Saxpy => self.alpha != 0.0 && self.beta == 1.0,
            _ => (self.alpha, self.beta) == (1.0, 0.0),
        }
    }

    /// Its sizes, for a kernel whose products are of `dtype`.
    pub(crate) fn task(&self, dtype: Dtype) -> Task {
        let [a, b, _] = self.layouts.map(|layout| layout.size);
        let len = a.rows.saturating_mul(a.cols);
        match self.op {
            Op::Vecadd => Task::Vecadd(len),
            Op::Saxpy => Task::Saxpy(len),
            Op::Sum => Task::Sum(len),
            Op::Transpose => Task::Transpose(a),
            Op::Matmul => Task::Matmul(Shape { m: a.rows, n: b.cols, k: a.cols }, dtype),
        }
    }

    fn of_one_input(op: Op, a: MatrixLayout, c: MatrixLayout) -> Self {
        Self {
            op,
            alpha: 1.0,
            beta: 0.0,
            layouts: [a, MatrixLayout::dense(Size::EMPTY, a.dtype), c],
        }
    }
}
