//! The host's part in `split-wgmma`: its scratch memory, and its launches in order.

use warpsmith_device::Launch;
use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_kernels::matmul::split::planes::{ColPlanes, RowPlanes};
use warpsmith_kernels::matmul::split::scaling::LineStats;
pub use warpsmith_kernels::matmul::split::status::Verdict;
use warpsmith_kernels::matmul::split::status::{self, Doubt, Status};
use warpsmith_kernels::matmul::split::{prepare, product, repair};
use warpsmith_runtime::{Buffer, Bytes, Device, Result};

use crate::job::Operands;
use crate::problem::Shape;

/// Few enough that in the emulator, too, a block takes several tiles of a modest matrix.
const EMULATED_SMS: u32 = 4;

/// What the kernels of one call pass to each other.
pub(crate) struct Scratch {
    shape: Shape,
    a_planes: Buffer<Octet>,
    b_planes: Buffer<Octet>,
    rows: Buffer<LineStats>,
    cols: Buffer<LineStats>,
    status: Buffer<Status>,
    doubts: Buffer<Doubt>,
}

/// The lengths of the buffers in [`Scratch`].
struct Lengths {
    planes: [usize; 2],
    lines: [usize; 2],
    doubts: usize,
}

impl Lengths {
    fn new(shape: Shape) -> Self {
        // An empty result takes no work, however long its other sides are.
        let Shape { m, n, k } = if is_empty(shape) { Shape { m: 0, n: 0, k: 0 } } else { shape };
        Self {
            planes: [RowPlanes::new(k).len(m), ColPlanes::new(k).len(n)],
            lines: [RowPlanes::padded(m), ColPlanes::padded(n)],
            doubts: status::max_doubts(m.saturating_mul(n)),
        }
    }
}

impl Scratch {
    pub fn bytes(shape: Shape) -> Bytes {
        let Lengths { planes, lines, doubts } = Lengths::new(shape);
        let sum = |[a, b]: [usize; 2]| a as u128 + b as u128;
        Bytes::of::<Octet>(sum(planes))
            + Bytes::of::<LineStats>(sum(lines))
            + Bytes::of::<Doubt>(doubts as u128)
    }

    pub fn new(device: &Device, operands: &Operands) -> Result<Self> {
        let shape = shape_of(operands);
        let Lengths { planes, lines, doubts } = Lengths::new(shape);
        Ok(Self {
            shape,
            a_planes: device.alloc(planes[0])?,
            b_planes: device.alloc(planes[1])?,
            rows: device.alloc(lines[0])?,
            cols: device.alloc(lines[1])?,
            status: device.upload(&[status::INITIAL])?,
            doubts: device.alloc(doubts)?,
        })
    }

    /// Queues one call. Nothing here waits for the device, or depends on the data.
    pub fn queue(&mut self, device: &Device, operands: &mut Operands) -> Result<()> {
        assert_eq!(shape_of(operands), self.shape);
        if is_empty(self.shape) {
            return Ok(());
        }
        let Self { shape: Shape { m, n, k }, a_planes, b_planes, rows, cols, status, doubts } =
            self;
        let (m, n, k, a, b, c) = (*m, *n, *k, &operands.a, &operands.b, &mut operands.c);

        device.launch::<prepare::split_reset>(prepare::RESET_LAUNCH, (&mut *status,))?;
        let args = (a, b, &mut *a_planes, &mut *b_planes, &mut *rows, &mut *cols, &mut *status);
        device.launch::<prepare::split_prepare>(prepare::launch(m, n, k), args)?;

        let args = (&*a_planes, &*b_planes, &*rows, &*cols, k, &mut *c, &mut *status, &mut *doubts);
        // SAFETY: `new` gave every buffer the length for this shape, and the launch is its own.
        unsafe {
            device.launch_unchecked::<product::split_product>(main_launch(device, m, n), args)
        }?;

        let args = (a, b, &mut *c, &*status, &*doubts);
        device.launch::<repair::split_repair>(repair::repair_launch(sms(device)), args)?;
        let args = (a, b, c, &*status, doubts.len());
        device.launch::<repair::split_fallback>(repair::fallback_launch(m, n), args)
    }

    /// Reads what the device decided. Only the report needs it.
    pub fn verdict(&self) -> Result<Verdict> {
        let mut status = [status::INITIAL];
        self.status.read(&mut status)?;
        Ok(Verdict::new(status[0], self.shape.k, self.doubts.len()))
    }
}

pub(crate) fn main_launch(device: &Device, m: usize, n: usize) -> Launch {
    product::launch(m, n, sms(device))
}

fn sms(device: &Device) -> u32 {
    device.gpu_info().map_or(EMULATED_SMS, |gpu| gpu.sms)
}

fn is_empty(shape: Shape) -> bool {
    shape.m == 0 || shape.n == 0
}

fn shape_of(Operands { a, c, .. }: &Operands) -> Shape {
    Shape { m: c.rows(), n: c.cols(), k: a.cols() }
}
