//! Refuses the launches that a driver would, and says why. The emulator obeys the same limits.

use warpsmith_device::kernel::{Arch, KernelInfo};
use warpsmith_device::{Dim3, Launch};

use crate::{Card, Error, GpuInfo, Result};

/// The most that every card with clusters allows.
const MAX_CLUSTER: u32 = 8;

/// Checks that a GPU can run blocks of this shape.
pub fn check_block(kernel: &'static str, block: Dim3) -> Result<()> {
    let reason = if block.count() == 0 {
        format!("a block of {block} has no threads")
    } else if block.count() > Launch::MAX_THREADS {
        format!("a block of {block} has more than {} threads", Launch::MAX_THREADS)
    } else if !fits(block, Dim3::MAX_BLOCK) {
        format!("a block of {block} exceeds {}", Dim3::MAX_BLOCK)
    } else {
        return Ok(());
    };
    Err(Error::BadLaunch { kernel, reason })
}

/// With no `card`, the limits are those of the architecture that the kernel names.
pub fn check_launch(
    kernel: &KernelInfo,
    (launch, dynamic_bytes): (Launch, u32),
    card: Option<&GpuInfo>,
) -> Result<()> {
    let Launch { grid, block } = launch;
    check_block(kernel.name, block)?;
    let shared_bytes = kernel.shared_bytes().max(dynamic_bytes);
    let most_shared =
        card.map_or_else(|| card_of(kernel.arch).info().shared_bytes, |card| card.shared_bytes);
    let reason = if let Some(required) = kernel.block.filter(|&required| required != block) {
        format!("it needs a block of {required}, not {block}")
    } else if grid.count() > 0 && !fits(grid, Dim3::MAX_GRID) {
        format!("a grid of {grid} exceeds {}", Dim3::MAX_GRID)
    } else if !(1..=MAX_CLUSTER).contains(&kernel.cluster) {
        format!("a cluster has 1 to {MAX_CLUSTER} blocks, not {}", kernel.cluster)
    } else if !grid.x.is_multiple_of(kernel.cluster) {
        format!("a grid of {grid} does not divide into clusters of {}", kernel.cluster)
    } else if dynamic_bytes > 0 && !kernel.shared.is_empty() {
        "it has `#[shared]` parameters, so it can have no dynamic shared memory".to_owned()
    } else if shared_bytes > most_shared {
        let on =
            card.map_or(format!("with `arch = {:?}`", kernel.arch.name()), |it| format!("on {it}"));
        format!("it needs {shared_bytes} bytes of shared memory, of at most {most_shared} {on}")
    } else {
        return Ok(());
    };
    Err(Error::BadLaunch { kernel: kernel.name, reason })
}

fn card_of(arch: Arch) -> Card {
    match arch {
        Arch::Sm75 => Card::T4,
        Arch::Sm80 => Card::A100,
        _ => Card::H100,
    }
}

fn fits(dim: Dim3, limit: Dim3) -> bool {
    dim.x <= limit.x && dim.y <= limit.y && dim.z <= limit.z
}
