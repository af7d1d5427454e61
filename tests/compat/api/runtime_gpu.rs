//! `warpsmith-runtime`: what takes a card. It is only compiled.

use std::fmt::{Debug, Display};
use std::sync::Arc;
use std::time::Duration;

use warpsmith_device::Dim3;
use warpsmith_device::hopper::tensor_map::TensorMap;
use warpsmith_device::kernel::{Arch, KernelInfo};
use warpsmith_runtime::cust::stream::Stream;
use warpsmith_runtime::{Arg, Buffer, BusTimes, Bytes, CopyTimes, Device, DeviceMatrix};
use warpsmith_runtime::{DeviceTensorMap, GpuInfo, Occupancy, Ptx, Result, Version, list_gpus};

use super::{Auto, implement};

implement!(BusTimes, CopyTimes, Occupancy: Auto + Copy + Debug);
implement!(GpuInfo: Auto + Clone + Debug + Display);
implement!(Version: Auto + Copy + Debug + Display + Ord);
implement!(DeviceTensorMap<f32, 8, 8, 0>: Auto);
implement!(&DeviceTensorMap<f32, 8, 32, 128>: Arg<TensorMap<f32, 8, 32, 128>>);

// The `new` project expands it, as only a package with a build script can.
#[allow(unused_imports)]
use warpsmith_runtime::include_ptx;

fn _opening(ordinal: u32, stream: Arc<Stream>, ptx: Ptx) -> [Result<Device>; 2] {
    [Device::gpu(ordinal, ptx), Device::gpu_on_stream(ordinal, stream, ptx)]
}

fn _reading_ptx(ptx: Ptx, kernel: &KernelInfo, file: &str) {
    let _: Vec<(&'static str, &'static str)> = ptx.modules().collect();
    let _: [Option<&'static str>; 3] = [ptx.source(file), ptx.help(), Some(ptx.origin())];
    let _: Option<String> = ptx.of_kernel(kernel);
}

fn _describing(device: &Device) -> Result<()> {
    let (_, gpu): (Vec<GpuInfo>, &GpuInfo) = (list_gpus()?, device.gpu_info().unwrap());
    let _: [u32; 4] = [gpu.ordinal, gpu.sms, gpu.threads_per_sm, gpu.shared_bytes];
    let _: (&String, [Bytes; 2]) = (&gpu.name, [gpu.cache, gpu.memory]);
    let _: [Version; 3] = [gpu.capability, gpu.driver, const { Version::from_sm(90_u32) }];
    gpu.check_runs("kernel", Arch::Sm80)
}

fn _measuring(device: &Device, kernel: &KernelInfo, block: Dim3, bytes: usize) -> Result<()> {
    let Occupancy { registers, blocks_per_sm, share, .. } =
        device.occupancy(kernel, block)?.unwrap();
    let _: (u32, u32, f64) = (registers, blocks_per_sm, share);
    let BusTimes { pageable, pinned, staged, .. } = device.time_bus(bytes)?.unwrap();
    for CopyTimes { upload, download } in [pageable, pinned, staged] {
        let _: [Duration; 2] = [upload, download];
    }
    Ok(())
}

fn _mapping<'a>(
    device: &Device,
    matrix: &'a DeviceMatrix<f32>,
) -> Result<DeviceTensorMap<'a, f32, 8, 32, 128>> {
    device.tensor_map::<f32, 8, 32, 128>(matrix)
}

const _: unsafe fn(&Device, Arch, &str) -> Option<Result<Device>> = Device::with_foreign_ptx;
const _: unsafe fn(&Device, usize, usize) -> Result<Buffer<f32>> = Device::borrow::<f32>;
