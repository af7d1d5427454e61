//! Plans and runs for a caller who brings no workspace.

use warpsmith_runtime::{self as runtime, Buffer, Device};

use crate::breakdown::Breakdown;
use crate::choose::Options;
use crate::error::Result;
use crate::plan::{Args, Plan};
use crate::problem::Problem;

/// A device, and the workspaces that it keeps from call to call. Clones share both.
#[derive(Clone)]
pub struct Executor {
    device: Device,
    /// The same device, whose buffers go back to a pool.
    pool: Device,
}

/// A run that has been queued. It holds its workspace, where the device says what it did.
pub struct Queued {
    plan: Plan,
    workspace: Buffer<u8>,
}

impl Queued {
    /// As [`Plan::breakdown`].
    pub fn breakdown(&self) -> Result<Breakdown> {
        self.plan.breakdown(&self.workspace)
    }
}

impl Executor {
    /// One that has kept nothing yet.
    pub fn new(device: Device) -> Self {
        Self { pool: device.with_pool(), device }
    }

    /// Where it runs.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Queues the fastest plan whose workspace there is room for.
    pub fn run(&self, problem: &Problem, options: Options, args: Args) -> Result<Queued> {
        let mut no_room = None;
        for plan in Plan::ranked(self.device.card(), problem, options)? {
            // Code takes memory too, and a run must not fail between two of its launches.
            let prepare = || {
                self.device.compile(&plan.functions())?;
                self.pool.alloc(plan.workspace_len())
            };
            match self.with_room(prepare) {
                Ok(mut workspace) => {
                    plan.run(&self.device, args, &mut workspace)?;
                    return Ok(Queued { plan, workspace });
                }
                Err(error) if is_out_of_memory(&error) => no_room = Some(error),
                Err(error) => return Err(error.into()),
            }
        }
        Err(no_room.expect("there is at least one plan").into())
    }

    /// So many bytes that are to last. Idle workspaces make room for them if they must.
    pub fn alloc(&self, bytes: u128) -> Result<Buffer<u8>> {
        Ok(self.with_room(|| self.device.alloc(bytes.try_into().unwrap_or(usize::MAX)))?)
    }

    /// So many bytes for the length of a call.
    pub fn alloc_scratch(&self, bytes: usize) -> Result<Buffer<u8>> {
        Ok(self.with_room(|| self.pool.alloc(bytes))?)
    }

    /// Frees the idle workspaces.
    pub fn free_scratch(&self) {
        self.pool.empty_pool();
    }

    fn with_room<T>(&self, allocate: impl Fn() -> runtime::Result<T>) -> runtime::Result<T> {
        let attempt = || allocate().inspect_err(|_| self.free_scratch());
        attempt().or_else(|error| if is_out_of_memory(&error) { attempt() } else { Err(error) })
    }
}

fn is_out_of_memory(error: &runtime::Error) -> bool {
    use runtime::Error::{DriverOutOfMemory, OutOfMemory};
    matches!(error, OutOfMemory { .. } | DriverOutOfMemory { .. })
}
