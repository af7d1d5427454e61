//! The one list of kernels. The command line and the tests follow it.

use warpsmith_device::kernel::{Kernel as Descriptor, KernelInfo, RawMatrix, SafeKernel};
use warpsmith_device::{Dim3, Launch, Matrix, MatrixMut};
use warpsmith_kernels::matmul::{
    Tiling, naive, pipelined, register_tiled, split, tiled, uncoalesced, vectorized,
};
use warpsmith_kernels::{saxpy, vecadd};
use warpsmith_runtime::Device;

use crate::job::Operands;
use crate::problem::{Op, SAXPY_SCALE};
use crate::{Error, Result};

/// Every kernel, in the order in which to read them.
pub static KERNELS: [&Kernel; 9] = [
    &VECADD,
    &SAXPY,
    &UNCOALESCED,
    &NAIVE,
    &TILED,
    &REGISTER_TILED,
    &VECTORIZED,
    &PIPELINED,
    &SPLIT_WGMMA,
];

pub(crate) static VECADD: Kernel = Kernel {
    name: "vecadd",
    op: Op::Vecadd,
    idea: "a thread for each element",
    info: vecadd::vecadd::INFO,
    method: Method::PerElement(vecadd::BLOCK, |device, launch, Operands { a, b, c }| {
        device.launch::<vecadd::vecadd>(launch, (&*a, &*b, c))
    }),
};

pub(crate) static SAXPY: Kernel = Kernel {
    name: "saxpy",
    op: Op::Saxpy,
    idea: "a scalar argument, and an update in place",
    info: saxpy::saxpy::INFO,
    method: Method::PerElement(saxpy::BLOCK, |device, launch, Operands { a, c, .. }| {
        device.launch::<saxpy::saxpy>(launch, (SAXPY_SCALE, &*a, c))
    }),
};

static UNCOALESCED: Kernel = matmul::<uncoalesced::uncoalesced>(
    "uncoalesced",
    uncoalesced::TILING,
    "a thread for each cell of C",
);

pub(crate) static NAIVE: Kernel = matmul::<naive::naive>(
    "naive",
    naive::TILING,
    "neighbouring threads read neighbouring addresses",
);

pub(crate) static TILED: Kernel =
    matmul::<tiled::tiled>("tiled", tiled::TILING, "a block shares its loads in shared memory");

pub(crate) static REGISTER_TILED: Kernel = matmul::<register_tiled::register_tiled>(
    "register-tiled",
    register_tiled::TILING,
    "a thread keeps 8 x 8 sums in registers",
);

pub(crate) static VECTORIZED: Kernel = matmul::<vectorized::vectorized>(
    "vectorized",
    vectorized::TILING,
    "every access moves four values",
);

pub(crate) static PIPELINED: Kernel = matmul::<pipelined::pipelined>(
    "pipelined",
    pipelined::TILING,
    "copies run while the block multiplies",
);

pub(crate) static SPLIT_WGMMA: Kernel = Kernel {
    name: "split-wgmma",
    op: Op::Matmul,
    idea: "f32 as pairs of fp16, on Hopper's tensor cores",
    info: split::product::split_product::INFO,
    method: Method::Split,
};

/// A way to do an operation on a device.
#[derive(Debug)]
pub struct Kernel {
    /// What `--kernel` calls it.
    pub name: &'static str,
    /// What it computes.
    pub op: Op,
    /// What is new in it, in a few words.
    pub idea: &'static str,
    /// The GPU function that does its main work.
    pub info: KernelInfo,
    pub(crate) method: Method,
}

pub(crate) type Queue = fn(&Device, Launch, &mut Operands) -> warpsmith_runtime::Result<()>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Method {
    /// One launch over a vector, by default in blocks of this shape.
    PerElement(Dim3, Queue),
    /// One launch over the tiles of a matrix.
    PerTile(Tiling, Queue),
    /// The launches of [`crate::split`].
    Split,
}

const fn matmul<K>(name: &'static str, tiling: Tiling, idea: &'static str) -> Kernel
where
    K: SafeKernel<
            Params = (Matrix<f32>, Matrix<f32>, MatrixMut<f32>),
            Raw = (RawMatrix, RawMatrix, RawMatrix),
        >,
{
    let queue: Queue =
        |device, launch, Operands { a, b, c }| device.launch::<K>(launch, (&*a, &*b, c));
    Kernel { name, op: Op::Matmul, idea, info: K::INFO, method: Method::PerTile(tiling, queue) }
}

/// The kernels of one operation.
pub fn kernels_of(op: Op) -> impl Iterator<Item = &'static Kernel> {
    KERNELS.into_iter().filter(move |kernel| kernel.op == op)
}

/// The kernel of an operation that any card runs, in any block, with no scratch memory.
pub fn plainest(op: Op) -> &'static Kernel {
    match op {
        Op::Vecadd => &VECADD,
        Op::Saxpy => &SAXPY,
        Op::Matmul => &NAIVE,
    }
}

/// The kernel of that name.
pub fn find(op: Op, name: &str) -> Result<&'static Kernel> {
    let found = kernels_of(op).find(|kernel| kernel.name == name);
    found.ok_or_else(|| Error::UnknownKernel { op: Some(op), name: name.to_owned() })
}

/// The kernel of that name, of any operation.
pub fn named(name: &str) -> Result<&'static Kernel> {
    let found = KERNELS.into_iter().find(|kernel| kernel.name == name);
    found.ok_or_else(|| Error::UnknownKernel { op: None, name: name.to_owned() })
}

impl Kernel {
    /// The element types that it takes.
    pub const DTYPES: [&str; 1] = ["f32"];

    /// Checks that it is right for blocks of the user's choice. A GPU may still refuse them.
    pub fn check_takes(&self, block: Dim3) -> Result<()> {
        if let Some(fixed) = self.info.block.filter(|&fixed| fixed != block) {
            return Err(Error::FixedBlock { kernel: self.name, block: fixed });
        }
        if matches!(self.method, Method::PerElement(..)) && block != Dim3::x(block.x) {
            return Err(Error::BlockNotFlat { kernel: self.name, block });
        }
        Ok(())
    }

    /// The tile of the output that each block computes, if blocks keep to one tile each.
    pub(crate) fn tiling(&self, block: Option<Dim3>) -> Option<Tiling> {
        let chosen = block.filter(|_| self.info.block.is_none()).map(Tiling::per_cell);
        match self.method {
            Method::PerElement(default, _) => Some(chosen.unwrap_or(Tiling::per_cell(default))),
            Method::PerTile(default, _) => Some(chosen.unwrap_or(default)),
            Method::Split => None,
        }
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
