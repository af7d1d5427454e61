//! One kernel with its memory on one device.

use warpsmith_device::{Dim3, Launch};
use warpsmith_runtime::{Bytes, Device};

use crate::breakdown::Breakdown;
use crate::catalog::Kernel;
use crate::error::Result;
use crate::matrix::Matrix;
use crate::methods::{Call, sms};
use crate::operands::{AnyOperands, Operand};
use crate::peers::Peer;
use crate::problem::{Problem, Task};

/// A problem on a device, ready to be computed any number of times.
pub struct Job<'a> {
    device: Device,
    problem: &'a Problem,
    launch: Launch,
    pub(crate) operands: Box<AnyOperands>,
    call: Box<dyn Call>,
}

impl<'a> Job<'a> {
    /// The device memory that [`Job::new`] allocates.
    pub fn bytes(device: &Device, kernel: &Kernel, task: Task) -> Bytes {
        AnyOperands::bytes(task) + kernel.method.scratch_bytes(task, sms(device))
    }

    /// The kernel's main launch. `block` is the user's choice, if there is one.
    pub fn launch_of(device: &Device, kernel: &Kernel, block: Option<Dim3>, task: Task) -> Launch {
        kernel.method.launch(task, sms(device), block)
    }

    /// Allocates on `device`. `kernel` must be one of the problem's operation and type.
    pub fn new(
        device: &Device,
        kernel: &Kernel,
        block: Option<Dim3>,
        problem: &'a Problem,
    ) -> Result<Self> {
        let task = problem.task();
        assert_eq!((kernel.op, kernel.dtype), (task.op(), task.dtype()));
        block.map_or(Ok(()), |block| kernel.check_takes(block))?;
        Ok(Self {
            device: device.clone(),
            problem,
            launch: Self::launch_of(device, kernel, block, task),
            operands: AnyOperands::alloc(device, task)?,
            call: kernel.method.prepare(device, task)?,
        })
    }

    /// Takes other inputs for the same task from the next upload on, and keeps all its memory.
    pub fn switch_to(&mut self, problem: &'a Problem) {
        assert_eq!(problem.task(), self.problem.task());
        self.problem = problem;
    }

    /// Copies the inputs to the device, and poisons an output that is not one of them.
    pub fn upload(&mut self) -> Result<()> {
        self.upload_inputs()?;
        if self.problem.task().is_in_place() { Ok(()) } else { self.poison_output() }
    }

    /// Copies the inputs to the device.
    pub fn upload_inputs(&mut self) -> Result<()> {
        let [first, second] = self.problem.inputs();
        self.operands.write(Operand::A, first)?;
        let place = if self.problem.task().is_in_place() { Operand::C } else { Operand::B };
        Ok(self.operands.write(place, second)?)
    }

    /// Fills the output with a value that cannot pass, in case the kernel leaves a cell out.
    pub fn poison_output(&mut self) -> Result<()> {
        Ok(self.operands.poison_output()?)
    }

    /// Queues all the device work of one call.
    pub fn queue(&mut self) -> Result<()> {
        Ok(self.call.queue(&self.device, self.launch, &mut *self.operands)?)
    }

    /// The same for the 0th, and for the others one call of that peer, on the same operands.
    pub(crate) fn queue_in_turn(&mut self, nth: usize, peers: &mut [Box<dyn Peer>]) -> Result<()> {
        match nth.checked_sub(1) {
            None => self.queue(),
            Some(peer) => peers[peer].queue(&mut *self.operands, self.launch),
        }
    }

    /// Waits for the queued work, and copies the output into `output`.
    pub fn download(&self, output: &mut Matrix) -> Result<()> {
        Ok(self.operands.read_output(output)?)
    }

    /// What the device made of the last call, if the kernel is one that decides there.
    pub fn breakdown(&self) -> Result<Option<Breakdown>> {
        Ok(self.call.breakdown()?)
    }

    /// The kernel's main launch.
    pub fn launch(&self) -> Launch {
        self.launch
    }

    /// Waits for the queued work, and returns the output.
    pub fn output(&self) -> Result<Matrix> {
        let mut output = Matrix::zeros(self.problem.task().output())?;
        self.download(&mut output)?;
        Ok(output)
    }

    /// Uploads, makes one call, and downloads.
    pub fn compute(&mut self) -> Result<Matrix> {
        self.upload()?;
        self.queue()?;
        self.output()
    }
}
