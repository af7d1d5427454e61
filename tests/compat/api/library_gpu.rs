//! `warpsmith`: opening a GPU, and working in a program's own cust buffers and stream.

use std::error::Error;
use std::sync::Arc;

use libtest_mimic::Trial;
use warpsmith::cust::memory::DeviceSlice;
use warpsmith::cust::prelude::{CopyDestination, DeviceBuffer, Stream, StreamFlags};
use warpsmith::{Device, Element, MatrixMut, MatrixRef, cust, f16};
use warpsmith_device::kernel::Arch;
use warpsmith_test_support::should_run_on_gpu;

use crate::{only_if, trials};

pub fn all() -> Vec<Trial> {
    let has_gpu = should_run_on_gpu(Arch::Sm75, |_| true);
    let mut trials = trials![auto_takes_the_first_gpu_or_else_the_cpu];
    trials.extend(only_if(has_gpu, trials![gpu_multiplies_in_the_buffers_of_a_cust_program]));
    trials
}

fn auto_takes_the_first_gpu_or_else_the_cpu() {
    let expected = Device::gpu(0).unwrap_or_else(|_| Device::cpu());
    assert_eq!(Device::auto().unwrap().name(), expected.name());
}

fn gpu_multiplies_in_the_buffers_of_a_cust_program() {
    assert_eq!(in_own_buffers().unwrap(), ([14.0, 32.0, 32.0, 77.0], 3.0));
}

fn in_own_buffers() -> Result<([f32; 4], f32), Box<dyn Error>> {
    let _context = cust::quick_init()?;
    let stream = Arc::new(Stream::new(StreamFlags::DEFAULT, None)?);
    let device = Device::gpu_on_stream(0_u32, stream.clone())?;

    let a = DeviceBuffer::from_slice(&[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    let mut c = DeviceBuffer::from_slice(&[0.0_f32; 4])?;
    let view = MatrixRef::<f32>::from_cust(&a, 2, 3, 3)?;
    device.gemm(1.0, view, view.t(), 0.0, MatrixMut::from_cust(&mut c, 2, 2, 2)?)?;
    stream.synchronize()?;
    let mut product = [0.0; 4];
    c.copy_to(&mut product)?;

    let bits = DeviceBuffer::from_slice(&[1.0, 2.0].map(|x| f16::from_f32(x).to_bits()))?;
    Ok((product, device.sum(MatrixRef::<f16>::from_cust(&bits, 1, 2, 2)?)?))
}

fn _a_view_lives_as_long_as_its_slice<'a, T: Element>(
    (input, output): (&'a DeviceSlice<T::Bits>, &'a mut DeviceSlice<T::Bits>),
    side: usize,
) -> warpsmith::Result<(MatrixRef<'a, T>, MatrixMut<'a, T>)> {
    let input = MatrixRef::from_cust(input, side, side, side)?;
    Ok((input, MatrixMut::from_cust(output, side, side, side)?))
}
