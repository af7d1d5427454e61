//! One kernel with its memory on one device.

use warpsmith_device::{Dim3, Launch};
use warpsmith_runtime::{Bytes, Device, DeviceMatrix};

use crate::Result;
use crate::catalog::{Kernel, Method};
use crate::matrix::{Matrix, Size};
use crate::problem::{Problem, Task};
use crate::split::{self, Verdict};
use crate::verify::POISON;

/// The inputs and the output, on a device.
pub(crate) struct Operands {
    pub a: DeviceMatrix<f32>,
    /// Empty for SAXPY, whose second input is also its output.
    pub b: DeviceMatrix<f32>,
    pub c: DeviceMatrix<f32>,
}

/// A problem on a device, ready to be computed any number of times.
pub struct Job<'a> {
    device: Device,
    problem: &'a Problem,
    launch: Launch,
    pub(crate) operands: Operands,
    work: Work,
}

enum Work {
    Single(crate::catalog::Queue),
    Split(Box<split::Scratch>),
}

impl<'a> Job<'a> {
    /// The device memory that [`Job::new`] allocates.
    pub fn bytes(kernel: &Kernel, task: Task) -> Bytes {
        let [a, b, c] = operand_sizes(task).map(Size::bytes);
        match (kernel.method, task) {
            (Method::Split, Task::Matmul(shape)) => a + b + c + split::Scratch::bytes(shape),
            _ => a + b + c,
        }
    }

    /// The kernel's main launch. `block` is the user's choice, if there is one.
    pub fn launch_of(device: &Device, kernel: &Kernel, block: Option<Dim3>, task: Task) -> Launch {
        let Size { rows, cols } = task.output();
        match (kernel.method, kernel.tiling(block)) {
            (Method::PerElement(..), Some(tiling)) => Launch::per_element(cols, tiling.block),
            (_, Some(tiling)) => tiling.launch(rows, cols),
            (_, None) => split::main_launch(device, rows, cols),
        }
    }

    /// Allocates on `device`. `kernel` must be one of the problem's operation.
    pub fn new(
        device: &Device,
        kernel: &Kernel,
        block: Option<Dim3>,
        problem: &'a Problem,
    ) -> Result<Self> {
        let task = problem.task();
        assert_eq!(kernel.op, task.op());
        block.map_or(Ok(()), |block| kernel.check_takes(block))?;
        let [a, b, c] = operand_sizes(task).map(|size| device.alloc_matrix(size.rows, size.cols));
        let operands = Operands { a: a?, b: b?, c: c? };
        let work = match kernel.method {
            Method::PerElement(_, queue) | Method::PerTile(_, queue) => Work::Single(queue),
            Method::Split => Work::Split(split::Scratch::new(device, &operands)?.into()),
        };
        let launch = Self::launch_of(device, kernel, block, task);
        Ok(Self { device: device.clone(), problem, launch, operands, work })
    }

    /// Copies the inputs to the device, and resets the output.
    pub fn upload(&mut self) -> Result<()> {
        self.upload_inputs()?;
        match self.problem.task() {
            Task::Saxpy(_) => Ok(()),
            _ => self.reset_output(),
        }
    }

    /// Copies the inputs to the device.
    pub fn upload_inputs(&mut self) -> Result<()> {
        let ([a, b], Operands { a: first, b: second, c }) =
            (self.problem.inputs(), &mut self.operands);
        first.write(a.values())?;
        let second = if matches!(self.problem.task(), Task::Saxpy(_)) { c } else { second };
        Ok(second.write(b.values())?)
    }

    /// Poisons the output, so that a cell that the kernel leaves out cannot pass. An output that is
    /// also an input gets its first values back.
    pub fn reset_output(&mut self) -> Result<()> {
        Ok(match self.problem.task() {
            Task::Saxpy(_) => self.operands.c.write(self.problem.inputs()[1].values()),
            _ => self.operands.c.fill(POISON),
        }?)
    }

    /// Queues all the device work of one call.
    pub fn queue(&mut self) -> Result<()> {
        Ok(match &mut self.work {
            Work::Single(queue) => queue(&self.device, self.launch, &mut self.operands),
            Work::Split(scratch) => scratch.queue(&self.device, &mut self.operands),
        }?)
    }

    /// Waits for the queued work, and copies the output into `output`.
    pub fn download(&self, output: &mut Matrix) -> Result<()> {
        Ok(self.operands.c.buffer().read(output.values_mut())?)
    }

    /// What the device made of the last call, if the kernel is one that decides there.
    pub fn verdict(&self) -> Result<Option<Verdict>> {
        match &self.work {
            Work::Single(_) => Ok(None),
            Work::Split(scratch) => Ok(Some(scratch.verdict()?)),
        }
    }

    /// The kernel's main launch.
    pub fn launch(&self) -> Launch {
        self.launch
    }

    /// Uploads, makes one call, and downloads.
    pub fn compute(&mut self) -> Result<Matrix> {
        let mut output = Matrix::zeros(self.problem.task().output())?;
        self.upload()?;
        self.queue()?;
        self.download(&mut output)?;
        Ok(output)
    }
}

fn operand_sizes(task: Task) -> [Size; 3] {
    let [a, b] = task.inputs();
    [a, if matches!(task, Task::Saxpy(_)) { Size::new(0, 0) } else { b }, task.output()]
}
