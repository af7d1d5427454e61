//! Launches a kernel for `cuda_std`, whose descriptor its crate need not export.

use warpsmith_device::Launch;
pub use warpsmith_device::kernel::hash_of;
use warpsmith_device::kernel::{Kernel, Name, Names};

use crate::{Args, Device, Result};

/// Launches a kernel for `cuda_std` on a [`Device`], as [`launch_with_shared`](Device::launch_with_shared)
/// does, and so is `unsafe`. The grid and the block are [`Dim3`](warpsmith_device::Dim3)s.
///
/// ```text
/// launch!(kernels::vecadd<<<grid, block, shared_bytes, device>>>(&a, &b, &mut c))
/// ```
#[macro_export]
macro_rules! launch {
    ($($path:ident)::+ <<<$grid:expr, $block:expr, $bytes:expr, $device:ident>>>($($argument:expr),* $(,)?)) => {{
        let _ = $($path)::+;
        const NAMES: &[&str] = &[$(stringify!($path)),+];
        $crate::by_name::launch::<{ $crate::by_name::hash_of(NAMES[NAMES.len() - 1]) }, _>(
            &$device, ($grid, $block, $bytes), ($($argument,)*),
        )
    }};
}

/// What [`launch!`](crate::launch) calls.
///
/// # Safety
/// As for [`Device::launch_with_shared`].
pub unsafe fn launch<const HASH: u64, K: Kernel>(
    device: &Device,
    (grid, block, bytes): (warpsmith_device::Dim3, warpsmith_device::Dim3, u32),
    args: impl Args<K::Params, Raw = K::Raw>,
) -> Result<()>
where
    Name<HASH>: Names<K>,
{
    // SAFETY: the caller's promise.
    unsafe { device.launch_with_shared::<K>(Launch { grid, block }, bytes, args) }
}
