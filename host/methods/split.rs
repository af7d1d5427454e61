//! `split-mma` and `split-wgmma`: the preparation, the product and the repair.

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::kernel::{Kernel, KernelInfo};
use warpsmith_device::{Dim3, Launch};
use warpsmith_kernels::matmul::block_sliced::{Slices, add_layers};
use warpsmith_kernels::matmul::split::mma::{self, split_mma};
use warpsmith_kernels::matmul::split::planes::{ColPlanes, RowPlanes};
use warpsmith_kernels::matmul::split::prepare::{self, split_prepare};
use warpsmith_kernels::matmul::split::repair::{self, split_repair};
use warpsmith_kernels::matmul::split::scaling::LineStats;
use warpsmith_kernels::matmul::split::status::{self, Doubt, Status, Verdict};
use warpsmith_kernels::matmul::split::wgmma::{self, split_wgmma};
use warpsmith_runtime::{Buffer, Bytes, Device, Result};

use super::layers::Layers;
use super::{Call, Method, shape_of, sms};
use crate::costs::Costs;
use crate::operands::{AnyOperands, Operands};
use crate::problem::{Shape, Task};

/// Which kernel multiplies the halves.
#[derive(Clone, Copy)]
pub enum Split {
    Mma,
    Wgmma,
}

/// What the kernels of one call pass to each other.
struct Scratch {
    product: Split,
    shape: Shape,
    slices: Slices,
    layers: Layers,
    a_planes: Buffer<Octet>,
    b_planes: Buffer<Octet>,
    rows: Buffer<LineStats>,
    cols: Buffer<LineStats>,
    status: Buffer<u32>,
    doubts: Buffer<Doubt>,
}

/// The lengths of the buffers in [`Scratch`].
struct Lengths {
    planes: [usize; 2],
    lines: [usize; 2],
    doubts: usize,
}

impl Lengths {
    fn new(Shape { m, n, .. }: Shape, Slices { count, depth }: Slices) -> Self {
        let of_all_slices = |of_one: usize| of_one.saturating_mul(count);
        Self {
            planes: [RowPlanes::len(m, depth), ColPlanes::len(n, depth)].map(of_all_slices),
            lines: [RowPlanes::padded(m), ColPlanes::padded(n)].map(of_all_slices),
            doubts: status::max_doubts(m.saturating_mul(n)),
        }
    }
}

impl Split {
    fn slices(self, task: Task, sms: u32) -> Slices {
        let name = match self {
            Self::Mma => "split-mma",
            Self::Wgmma => "split-wgmma",
        };
        Costs::of(name).best_slices(shape_of(task), sms)
    }
}

impl Method for Split {
    fn info(&self) -> KernelInfo {
        match self {
            Self::Mma => split_mma::INFO,
            Self::Wgmma => split_wgmma::INFO,
        }
    }

    fn helpers(&self) -> &[KernelInfo] {
        &[split_prepare::INFO, add_layers::INFO, split_repair::INFO]
    }

    fn launch(&self, task: Task, sms: u32, _: Option<Dim3>) -> Launch {
        let (Shape { m, n, .. }, slices) = (shape_of(task), self.slices(task, sms));
        match self {
            Self::Mma => mma::SLICING.launch(m, n, slices),
            Self::Wgmma => wgmma::launch(m, n, slices, sms),
        }
    }

    fn scratch_bytes(&self, task: Task, sms: u32) -> Bytes {
        let (shape, slices) = (shape_of(task), self.slices(task, sms));
        let Lengths { planes, lines, doubts } = Lengths::new(shape, slices);
        let sum = |[a, b]: [usize; 2]| a as u128 + b as u128;
        Bytes::of::<Octet>(sum(planes))
            + Bytes::of::<LineStats>(sum(lines))
            + Bytes::of::<Doubt>(doubts as u128)
            + Layers::bytes(shape, slices)
    }

    fn prepare(&self, device: &Device, task: Task) -> Result<Box<dyn Call>> {
        let (shape, slices) = (shape_of(task), self.slices(task, sms(device)));
        let Lengths { planes, lines, doubts } = Lengths::new(shape, slices);
        let mut status = device.alloc(Status::default().len())?;
        status.fill(0)?;
        Ok(Box::new(Scratch {
            product: *self,
            shape,
            slices,
            layers: Layers::alloc(device, shape, slices)?,
            a_planes: device.alloc(planes[0])?,
            b_planes: device.alloc(planes[1])?,
            rows: device.alloc(lines[0])?,
            cols: device.alloc(lines[1])?,
            status,
            doubts: device.alloc(doubts)?,
        }))
    }
}

impl Call for Scratch {
    fn queue(&mut self, device: &Device, launch: Launch, operands: &mut AnyOperands) -> Result<()> {
        if launch.grid.count() == 0 {
            return Ok(());
        }
        let Self {
            product, slices, layers, a_planes, b_planes, rows, cols, status, doubts, ..
        } = self;
        let (Shape { m, n, k }, Operands { a, b, c }) = (self.shape, operands.typed::<f32>());
        assert_eq!((c.rows(), c.cols(), a.cols()), (m, n, k));

        let (a, b, depth) = (&*a, &*b, slices.depth);
        let args =
            (a, b, depth, &mut *a_planes, &mut *b_planes, &mut *rows, &mut *cols, &mut *status);
        device.launch::<split_prepare>(prepare::launch(m, n, *slices), args)?;

        layers.gather(device, c, |to| {
            let (status, doubts) = (&mut *status, &mut *doubts);
            let args = (&*a_planes, &*b_planes, &*rows, &*cols, [m, n, depth], to, status, doubts);
            // SAFETY: `prepare` gave every buffer the length for these sides, and the launch is its own.
            unsafe {
                match product {
                    Split::Mma => device.launch_unchecked::<split_mma>(launch, args),
                    Split::Wgmma => device.launch_unchecked::<split_wgmma>(launch, args),
                }
            }
        })?;

        device.launch::<split_repair>(repair::launch(sms(device)), (a, b, c, &*status, &*doubts))
    }

    fn verdict(&self) -> Result<Option<Verdict>> {
        let mut status = Status::default();
        self.status.read(&mut status)?;
        Ok(Some(Verdict::new(status, self.shape.k, self.doubts.len())))
    }
}
