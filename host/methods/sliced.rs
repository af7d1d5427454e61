//! Products whose blocks may share k.

use warpsmith_device::kernel::{Kernel, KernelInfo, RawMatrix, RawVector, SafeKernel};
use warpsmith_device::{Dim3, Launch, Matrix, VectorMut};
use warpsmith_kernels::matmul::block_sliced::{Slices, add_layers};
use warpsmith_runtime::{Bytes, Device, DeviceMatrix, Result};

use super::layers::Layers;
use super::{Call, Method, call, shape_of, sms};
use crate::costs::Costs;
use crate::operands::Operands;
use crate::problem::{Shape, Task};

type Factors<'a> = (&'a DeviceMatrix<f32>, &'a DeviceMatrix<f32>, usize);

/// A launch that fills the layers, and one that adds them up.
pub struct Sliced {
    info: KernelInfo,
    /// The kernel's name, under which its [`Costs`] say how it slices.
    name: &'static str,
    fill_layers: fn(&Device, Launch, Factors, &mut DeviceMatrix<f32>) -> Result<()>,
}

impl Sliced {
    pub const fn of<K>(name: &'static str) -> Self
    where
        K: SafeKernel<
                Params = (Matrix<f32>, Matrix<f32>, usize, VectorMut<f32>),
                Raw = (RawMatrix, RawMatrix, usize, RawVector),
            >,
    {
        Self {
            info: K::INFO,
            name,
            fill_layers: |device, launch, (a, b, depth), layers| {
                device.launch::<K>(launch, (a, b, depth, layers))
            },
        }
    }

    fn slices(&self, task: Task, sms: u32) -> Slices {
        Costs::of(self.name).best_slices(shape_of(task), sms)
    }
}

impl Method for Sliced {
    fn info(&self) -> KernelInfo {
        self.info
    }

    fn helpers(&self) -> &[KernelInfo] {
        &[add_layers::INFO]
    }

    fn launch(&self, task: Task, sms: u32, _: Option<Dim3>) -> Launch {
        let Shape { m, n, k } = shape_of(task);
        (Costs::of(self.name).slicing)(k).launch(m, n, self.slices(task, sms))
    }

    fn scratch_bytes(&self, task: Task, sms: u32) -> Bytes {
        Layers::bytes(shape_of(task), self.slices(task, sms))
    }

    fn prepare(&self, device: &Device, task: Task) -> Result<Box<dyn Call>> {
        let (fill_layers, slices) = (self.fill_layers, self.slices(task, sms(device)));
        let mut layers = Layers::alloc(device, shape_of(task), slices)?;
        Ok(call(move |device, launch, operands| {
            let Operands { a, b, c } = operands.typed::<f32>();
            layers.gather(device, c, |to| fill_layers(device, launch, (a, b, slices.depth), to))
        }))
    }
}
