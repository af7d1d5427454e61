//! Turns a problem and a kernel into steps.
//!
//! A general kernel takes any product of f32 in one step. The others take one problem with dense,
//! aligned, row-major operands. Any other input is first packed into the workspace, and any other output
//! is blended in from there, both by `rearrange`.

use std::ops::Range;

use warpsmith_base::Dtype;
use warpsmith_device::Dim3;

use crate::catalog::{Kernel, REARRANGE};
use crate::choose::Choice;
use crate::layout::MatrixLayout;
use crate::methods::{Call, Request};
use crate::op::Op;
use crate::problem::Problem;
use crate::workspace::{Reservations, Slot};

/// One call of a kernel.
pub struct Step {
    pub kernel: &'static Kernel,
    pub call: Call,
    /// The bytes that it gets for its A, B and D, and for C and the bias.
    pub windows: [(Memory, Range<u128>); 5],
}

/// Where an operand lies.
#[derive(Clone, Copy)]
pub enum Memory {
    /// In the caller's A, B, D, C or bias.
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
    pub workspace: Reservations,
    choice: Choice,
    block: Option<Dim3>,
    sms: u32,
}

impl Steps {
    /// Whether one step takes the whole batch. If not, each of its problems has steps of its own.
    pub fn is_direct(problem: &Problem, choice: Choice) -> bool {
        choice.kernel.is_general() && problem.is_f32()
    }

    pub fn new(problem: &Problem, choice: Choice, block: Option<Dim3>, sms: u32) -> Self {
        let problem = &if choice.is_transposed { problem.transposed() } else { *problem };
        let problem = &problem.stacked().unwrap_or(*problem);
        let &Problem { op, alpha, beta, layouts, addends, .. } = problem;
        let arguments = if choice.is_transposed { [1, 0, 2] } else { [0, 1, 2] };
        let [a, b, d] = [0, 1, 2]
            .map(|nth| Operand { memory: Memory::Argument(arguments[nth]), layout: layouts[nth] });
        let [c, bias] = [0, 1].map(|nth| {
            addends[nth].map(|layout| Operand { memory: Memory::Argument(3 + nth), layout })
        });
        let workspace = Reservations::default();
        let mut steps = Self { all: Vec::new(), main: 0, workspace, choice, block, sms };
        match (choice.kernel == &REARRANGE, op) {
            _ if Self::is_direct(problem, choice) => {
                steps.push(choice.kernel, problem, [a, b, d], [c, bias])
            }
            _ if c.or(bias).is_some() => {
                // The terms are added in f32, so that D is rounded once.
                let sum = steps.temporary(d, Dtype::F32);
                steps.blend(beta, c.unwrap_or(d), 0.0, sum);
                bias.into_iter().for_each(|bias| steps.blend(1.0, bias, 1.0, sum));
                if alpha != 0.0 {
                    steps.call(&Problem { beta: 1.0, ..*problem }, [a, b, sum]);
                }
                steps.blend(1.0, sum, 0.0, d);
            }
            (false, _) => steps.call(problem, [a, b, d]),
            (true, Op::Vecadd) => {
                steps.blend(1.0, a, 0.0, d);
                steps.blend(1.0, b, 1.0, d);
            }
            (true, Op::Transpose) => steps.blend(1.0, a.transposed(), 0.0, d),
            // That is a SAXPY, or a product of which only beta * C is left.
            (true, _) => steps.blend(alpha, a, beta, d),
        }
        steps
    }

    fn call(&mut self, problem: &Problem, [a, b, c]: [Operand; 3]) {
        let kernel = self.choice.kernel;
        let (dtype, is_in_place) = (kernel.dtype, problem.op == Op::Saxpy);
        let (a, b) = (self.packed(a, dtype), self.packed(b, dtype));
        let is_direct = problem.is_plain() && c.layout.is_packed_as(dtype);
        let result = match (is_direct, is_in_place) {
            (true, _) => c,
            (false, true) => self.copied(c, dtype),
            (false, false) => self.temporary(c, dtype),
        };
        self.main = self.all.len();
        let (alpha, beta) = if is_in_place { (problem.alpha, problem.beta) } else { (1.0, 0.0) };
        let plain = Problem { alpha, beta, is_prepared: [false; 2], ..*problem };
        self.push(kernel, &plain, [a, b, result], [None; 2]);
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
        self.push(&REARRANGE, &problem, [from, none, to], [None; 2]);
    }

    fn push(
        &mut self,
        kernel: &'static Kernel,
        problem: &Problem,
        operands @ [a, b, d]: [Operand; 3],
        addends: [Option<Operand>; 2],
    ) {
        let within = |operand: Operand| operand.layout.window().1;
        let problem = Problem {
            layouts: operands.map(within),
            addends: addends.map(|it| it.map(within)),
            ..*problem
        };
        let (task, sms) = (problem.task(kernel.dtype), self.sms);
        let (block, tile, slices) = if kernel == self.choice.kernel {
            (self.block, self.choice.tile, self.choice.slices)
        } else {
            (None, None, None)
        };
        let call = kernel
            .method
            .plan(&Request { problem, task, sms, block, tile, slices }, &mut self.workspace);
        let window = |it: Option<Operand>| {
            it.map_or((a.memory, 0..0), |it| (it.memory, it.layout.window().0))
        };
        let windows = [Some(a), Some(b), Some(d), addends[0], addends[1]].map(window);
        self.all.push(Step { kernel, call, windows });
    }
}

impl Operand {
    fn transposed(self) -> Self {
        Self { layout: self.layout.transposed(), ..self }
    }
}
