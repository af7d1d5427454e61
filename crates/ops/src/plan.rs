//! All that can be decided before there is any data, and the launches that follow from it.

use warpsmith_device::Launch;
use warpsmith_device::kernel::KernelInfo;
use warpsmith_runtime::{self as runtime, Buffer, Bytes, Device, GpuInfo};

use crate::breakdown::Breakdown;
use crate::catalog::{Kernel, REARRANGE};
use crate::choose::{self, Options};
use crate::error::{Error, Result};
use crate::methods::Operands;
use crate::problem::Problem;
use crate::steps::{Memory, Step, Steps};
use crate::workspace::{Workspace, window};

/// With no card to play, few enough that a block takes several tiles of a modest matrix.
const EMULATED_SMS: u32 = 4;

/// How one kind of card computes one problem. It can be run any number of times.
pub struct Plan {
    problem: Problem,
    steps: Steps,
    others: Box<dyn Fn(usize) -> Steps + Send + Sync>,
}

/// The memory of a problem's operands, in which their layouts place them.
pub struct Args<'a> {
    /// That of A and of B. Any buffer will do for a B that the operation lacks.
    pub inputs: [&'a Buffer<u8>; 2],
    /// That of D.
    pub output: &'a mut Buffer<u8>,
    /// That of C and of the bias, where the problem has them.
    pub addends: [Option<&'a Buffer<u8>>; 2],
    /// What the [`Preparation`](crate::Preparation) of A and of B has filled, where the problem says so.
    pub prepared: [Option<&'a Buffer<u8>>; 2],
}

impl<'a> Args<'a> {
    /// Those of a problem that has no other operands.
    pub fn new(inputs: [&'a Buffer<u8>; 2], output: &'a mut Buffer<u8>) -> Self {
        Self { inputs, output, addends: [None; 2], prepared: [None; 2] }
    }
}

impl Plan {
    /// The fastest plan that `options` allow. It needs only the card's description, and no device.
    /// With no card, it is the one that is quickest to emulate.
    pub fn new(card: Option<&GpuInfo>, problem: &Problem, options: Options) -> Result<Self> {
        Ok(Self::ranked(card, problem, options)?.next().expect("there is at least one"))
    }

    /// That plan and then the slower ones, which may need less workspace.
    pub fn ranked(
        card: Option<&GpuInfo>,
        problem: &Problem,
        options: Options,
    ) -> Result<impl Iterator<Item = Self> + use<>> {
        problem.layouts[2].check_cells_are_apart()?;
        let (problem, sms) = (*problem, card.map_or(EMULATED_SMS, |card| card.sms));
        let plan = move |kernel| {
            let steps = move |nth| Steps::new(&problem.nth(nth), kernel, options.block, sms);
            Self { problem, steps: steps(0), others: Box::new(steps) }
        };
        Ok(choose::kernels(card, &problem.by_rows().unwrap_or(problem), options)?
            .into_iter()
            .map(plan))
    }

    /// The kernel that does the operation itself.
    pub fn kernel(&self) -> &'static Kernel {
        self.main().kernel
    }

    /// Its main launch.
    pub fn launch(&self) -> Launch {
        self.main().call.launch
    }

    /// Every GPU function that a run may launch, for [`Device::compile`].
    pub fn functions(&self) -> Vec<KernelInfo> {
        let mut kernels = Vec::from_iter(self.steps.all.iter().map(|step| step.kernel));
        kernels.retain(|&kernel| kernel != self.kernel());
        kernels.dedup();
        kernels.into_iter().chain([self.kernel()]).flat_map(Kernel::functions).collect()
    }

    /// The scratch memory that a run needs. It may hold anything beforehand.
    pub fn workspace_bytes(&self) -> Bytes {
        (0..self.problem.count().clamp(1, 8))
            .map(|nth| (self.others)(nth).workspace.bytes())
            .max()
            .unwrap()
    }

    /// The same, as a length to allocate.
    pub fn workspace_len(&self) -> usize {
        self.workspace_bytes().0.try_into().unwrap_or(usize::MAX)
    }

    /// Queues the launches on the device's stream. It allocates no device memory, does not wait,
    /// and decides nothing by the data. If an argument is refused, nothing has been queued.
    ///
    /// Those of its [`functions`](Self::functions) that the device has not yet compiled are loaded
    /// now, which does take time and memory.
    pub fn run(&self, device: &Device, args: Args, workspace: &mut Buffer<u8>) -> Result<()> {
        let [c, bias] = args.addends.map(|it| it.unwrap_or(args.inputs[0]));
        let arguments = [args.inputs[0], args.inputs[1], &*args.output, c, bias];
        for ((what, memory), layout) in
            ["A", "B", "C"].into_iter().zip(arguments).zip(self.problem.layouts)
        {
            check_holds(what, memory, Bytes(layout.window().0.end))?;
        }
        check_holds("workspace", workspace, self.workspace_bytes())?;
        if !arguments.into_iter().chain([&*workspace]).all(|memory| memory.is_on(device)) {
            return Err(runtime::Error::ForeignMemory.into());
        }
        // SAFETY: C and the workspace are borrowed mutably, and are all that a step writes. No step
        // gets the memory that it writes twice, or keeps a buffer.
        let workspace = unsafe { Workspace::new(workspace) };
        for Step { call, windows, .. } in
            &(0..self.problem.count()).flat_map(|nth| (self.others)(nth).all).collect::<Vec<_>>()
        {
            // SAFETY: likewise.
            let operands = windows.clone().map(|(memory, bytes)| unsafe {
                match memory {
                    Memory::Argument(nth) => window(arguments[nth], bytes),
                    Memory::Workspace(slot) => window(&workspace.get(slot), bytes),
                }
            });
            call.queue(device, Operands(operands), workspace)?;
        }
        Ok(())
    }

    /// Whether the device chooses among tiers, by the values.
    pub fn has_tiers(&self) -> bool {
        self.main().call.has_tiers()
    }

    /// What computed the product of the last run in `workspace`. If there are tiers, it waits.
    pub fn breakdown(&self, workspace: &Buffer<u8>) -> Result<Breakdown> {
        check_holds("workspace", workspace, self.workspace_bytes())?;
        // SAFETY: it is only read, and only during this call.
        let decided = self.main().call.breakdown(unsafe { Workspace::new(workspace) })?;
        let breakdown = decided.unwrap_or_else(|| match self.kernel() {
            kernel if kernel == &REARRANGE => Breakdown::of_nothing(),
            kernel => Breakdown::of_plain(kernel.name, kernel.uses_tensor_cores),
        });
        Ok(if self.steps.is_transposed { breakdown.transposed() } else { breakdown })
    }

    fn main(&self) -> &Step {
        &self.steps.all[self.steps.main]
    }
}

fn check_holds(what: &'static str, memory: &Buffer<u8>, needed: Bytes) -> Result<()> {
    let given = Bytes(memory.len() as u128);
    if given >= needed { Ok(()) } else { Err(Error::TooShort { what, needed, given }) }
}
