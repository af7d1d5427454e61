//! A plan that a device can run, and has room for.

use warpsmith_ops::catalog::Kernel;
use warpsmith_ops::{Options, Plan, Task};
use warpsmith_runtime::Device;

use crate::error::Result;
use crate::job::Job;
use crate::{memory, problem};

pub struct Placement {
    pub device: Device,
    pub plan: Plan,
    /// A faster kernel, for which there is no room.
    pub too_large: Option<&'static Kernel>,
}

impl Placement {
    /// Takes the fastest plan that fits.
    pub fn new(device: Device, options: Options, task: Task) -> Result<Self> {
        let (mut too_large, mut no_room) = (None, Vec::new());
        for plan in Plan::ranked(device.card(), &problem::of(task)?, options)? {
            let needed = Job::bytes(&plan, task);
            match memory::check_device(&device, needed, memory::on_host(task)) {
                Ok(()) => return Ok(Self { device, plan, too_large }),
                Err(error) => no_room.push((needed, error)),
            }
            too_large.get_or_insert(plan.kernel());
        }
        // The smallest demand is the one to report.
        let smallest = no_room.into_iter().min_by_key(|&(needed, _)| needed);
        Err(smallest.expect("there is at least one plan").1.into())
    }
}
