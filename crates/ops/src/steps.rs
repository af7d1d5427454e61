//! Turns a problem and a kernel into steps.
//!
//! The catalog's kernels take dense, aligned, row-major operands. Any other input is first packed
//! into the workspace, and any other output is blended in from there, both by `rearrange`.

use std::ops::Range;

use warpsmith_base::Dtype;
use warpsmith_device::Dim3;

use crate::catalog::{Kernel, REARRANGE};
use crate::layout::MatrixLayout;
use crate::methods::{Call, Request};
use crate::op::Op;
use crate::problem::Problem;
use crate::workspace::{Reservations, Slot};

/// One call of a kernel.
pub struct Step {
    pub kernel: &'static Kernel,
    pub call: Call,
    /// The bytes that it gets for its A, B and C.
    pub windows: [(Memory, Range<u128>); 3],
}

/// Where an operand lies.
#[derive(Clone, Copy)]
pub enum Memory {
    /// In the caller's A, B or C.
    Argument(usize),
    Workspace(Slot<u8>),
}

#[derive(Clone, Copy)]
struct Operand {
    memory: Memory,
    layout: MatrixLayout,
}

/// All that a run does, in order.
pub struct Steps {
    pub all: Vec<Step>,
    /// Which of them does the operation itself.
    pub main: usize,
    /// Whether that computes the transpose of the product.
    pub is_transposed: bool,
    pub workspace: Reservations,
    sms: u32,
}

impl Steps {
    pub fn new(problem: &Problem, kernel: &'static Kernel, block: Option<Dim3>, sms: u32) -> Self {
        let by_rows = problem.by_rows();
        let (is_transposed, problem) = (by_rows.is_some(), by_rows.as_ref().unwrap_or(problem));
        let &Problem { op, alpha, beta, layouts, addends, .. } = problem;
        let arguments = if is_transposed { [1, 0, 2] } else { [0, 1, 2] };
        let [a, b, c] = [0, 1, 2]
            .map(|nth| Operand { memory: Memory::Argument(arguments[nth]), layout: layouts[nth] });
        let workspace = Reservations::default();
        let mut steps = Self { all: Vec::new(), main: 0, is_transposed, workspace, sms };
        if addends.iter().any(Option::is_some) {
            let [old, bias] = [0, 1].map(|nth| {
                addends[nth].map(|layout| Operand { memory: Memory::Argument(3 + nth), layout })
            });
            let sum = steps.temporary(c, Dtype::F32);
            steps.blend(beta, old.unwrap_or(c), 0.0, sum);
            bias.into_iter().for_each(|bias| steps.blend(1.0, bias, 1.0, sum));
            if kernel != &REARRANGE {
                let problem = Problem { beta: 1.0, addends: [None; 2], ..*problem };
                steps.call(kernel, block, &problem, [a, b, sum]);
            }
            steps.blend(1.0, sum, 0.0, c);
            return steps;
        }
        match (kernel == &REARRANGE, op) {
            (false, _) => steps.call(kernel, block, problem, [a, b, c]),
            (true, Op::Vecadd) => {
                steps.blend(1.0, a, 0.0, c);
                steps.blend(1.0, b, 1.0, c);
            }
            (true, Op::Transpose) => steps.blend(1.0, a.transposed(), 0.0, c),
            // That is a SAXPY, or a product of which only beta * C is left.
            (true, _) => steps.blend(alpha, a, beta, c),
        }
        steps
    }

    fn call(
        &mut self,
        kernel: &'static Kernel,
        block: Option<Dim3>,
        problem: &Problem,
        [a, b, c]: [Operand; 3],
    ) {
        let (dtype, is_in_place) = (kernel.dtype, problem.op == Op::Saxpy);
        let (a, b) = (self.packed(a, dtype), self.packed(b, dtype));
        let is_direct = problem.is_plain() && c.layout.is_packed_as(dtype);
        let result = match (is_direct, is_in_place) {
            (true, _) => c,
            (false, true) => self.copied(c, dtype),
            (false, false) => self.temporary(c, dtype),
        };
        self.main = self.all.len();
        self.push(kernel, block, problem, [a, b, result]);
        match (is_direct, is_in_place) {
            (true, _) => {}
            (false, true) => self.blend(1.0, result, 0.0, c),
            (false, false) => self.blend(problem.alpha, result, problem.beta, c),
        }
    }

    /// Its values as the kernels take them: the very ones if they lie so, or else a copy.
    fn packed(&mut self, operand: Operand, dtype: Dtype) -> Operand {
        let is_fit = operand.layout.is_packed_as(dtype) || operand.layout.is_empty();
        if is_fit { operand } else { self.copied(operand, dtype) }
    }

    fn copied(&mut self, operand: Operand, dtype: Dtype) -> Operand {
        let copy = self.temporary(operand, dtype);
        self.blend(1.0, operand, 0.0, copy);
        copy
    }

    fn temporary(&mut self, like: Operand, dtype: Dtype) -> Operand {
        let size = like.layout.size;
        let memory = Memory::Workspace(self.workspace.reserve(dtype.bytes(size)));
        Operand { memory, layout: MatrixLayout::dense(size, dtype) }
    }

    fn blend(&mut self, alpha: f32, from: Operand, beta: f32, to: Operand) {
        let problem = Problem::axpby(alpha, from.layout, beta, to.layout);
        let none = Operand { layout: problem.layouts[1], ..from };
        self.push(&REARRANGE, None, &problem, [from, none, to]);
    }

    fn push(
        &mut self,
        kernel: &'static Kernel,
        block: Option<Dim3>,
        problem: &Problem,
        operands: [Operand; 3],
    ) {
        let problem = Problem { layouts: operands.map(|it| it.layout.window().1), ..*problem };
        let (task, sms) = (problem.task(kernel.dtype), self.sms);
        let call = kernel.method.plan(&Request { problem, task, sms, block }, &mut self.workspace);
        let windows = operands.map(|it| (it.memory, it.layout.window().0));
        self.all.push(Step { kernel, call, windows });
    }
}

impl Operand {
    fn transposed(self) -> Self {
        Self { layout: self.layout.transposed(), ..self }
    }
}
