//! The one list of kernels. The command line, the benchmarks and the tests follow it.

use std::fmt;

use warpsmith_base::Dtype;
use warpsmith_device::kernel::KernelInfo;
use warpsmith_device::{Bf16, Dim3, F16};
use warpsmith_kernels::matmul::{self, matvec, mma, narrow, pad, vecmat, wgmma};
use warpsmith_kernels::{Tiling, double, saxpy, sum, transpose, vecadd, vectorized};
use warpsmith_runtime::{GpuInfo, check_block};

use crate::error::{Error, Result};
use crate::methods::{
    AtomicSum, Combine, General, Method, Ozaki, PerElement, PerTile, Rearrange, ShuffleSum, Split,
    SplitK, Wgmma,
};
use crate::op::Op;

/// Every kernel, in the order in which to read them. One that takes several types is here once for
/// each real one: a general kernel [takes](Kernel::takes) complex products too.
#[rustfmt::skip]
pub static KERNELS: &[Kernel] = {
    use matmul::{block_sliced, naive, pipelined, register_tiled, tiled, uncoalesced, warp_sliced};
    use {Op::*, Order::*};
    const MMA: &str = "a warp multiplies 16-bit floats on the tensor cores";
    const WIDE: &str = "a load moves four values, or two of f64";
    const SHUFFLE: &str = "a warp adds up in registers, in a fixed order";
    const DOTS: &str = "for tiny matrices and vectors in any layout, a team for each cell";
    const STRIDED: &str = "batches in any layout, with alpha, beta and a bias";
    const WGMMA: &str = "the copy engine feeds Hopper's tensor cores";
    &[
        kernel("vecadd", Vecadd, "a thread for each element",
            &PerElement::vecadd::<f32, vecadd::vecadd>(vecadd::BLOCK, 1)),
        kernel("saxpy", Saxpy, "a scalar argument, and an update in place",
            &PerElement::saxpy::<f32, saxpy::saxpy>(saxpy::BLOCK, 1)),
        kernel("vecadd-vectorized", Vecadd, WIDE,
            &PerElement::vecadd::<f32, vectorized::vecadd_vectorized>(vectorized::BLOCK, vectorized::QUAD)),
        kernel("vecadd-vectorized", Vecadd, WIDE,
            &PerElement::vecadd::<f64, double::vecadd_f64>(vectorized::BLOCK, double::PAIR)).of(Dtype::F64),
        kernel("saxpy-vectorized", Saxpy, WIDE,
            &PerElement::saxpy::<f32, vectorized::saxpy_vectorized>(vectorized::BLOCK, vectorized::QUAD)),
        kernel("saxpy-vectorized", Saxpy, WIDE,
            &PerElement::saxpy::<f64, double::saxpy_f64>(vectorized::BLOCK, double::PAIR)).of(Dtype::F64),

        kernel("transpose-plain", Transpose, "a thread for each cell",
            &PerTile::transpose::<transpose::plain::transpose_plain>(transpose::plain::TILING)),
        kernel("transpose-tiled", Transpose, "the corner is turned in shared memory",
            &PerTile::transpose::<transpose::tiled::transpose_tiled>(transpose::tiled::TILING)),
        kernel("transpose-padded", Transpose, "a spare column spreads a column over the banks",
            &PerTile::transpose::<transpose::padded::transpose_padded>(transpose::padded::TILING)),

        kernel("sum-atomic", Sum, "every thread adds to the total",
            &AtomicSum::of::<sum::atomic::sum_atomic>(sum::atomic::BLOCK)).adding(Varying),
        kernel("sum-tree", Sum, "a block adds up its elements in shared memory",
            &AtomicSum::of::<sum::tree::sum_tree>(sum::tree::BLOCK)).adding(Varying),
        kernel("sum-shuffle", Sum, SHUFFLE,
            &ShuffleSum::<f32, sum::shuffle::sum_shuffle>::METHOD).adding(Tree),
        kernel("sum-shuffle", Sum, SHUFFLE,
            &ShuffleSum::<f64, double::sum_f64>::METHOD).adding(Tree).of(Dtype::F64),

        kernel("uncoalesced", Matmul, "a thread for each cell of C",
            &PerTile::matmul::<f32, uncoalesced::uncoalesced>(uncoalesced::TILING)),
        kernel("naive", Matmul, "neighbouring threads read neighbouring addresses",
            &PerTile::matmul::<f32, naive::naive>(naive::TILING)),
        kernel("tiled", Matmul, "a block shares its loads in shared memory",
            &PerTile::matmul::<f32, tiled::tiled>(tiled::TILING)),
        kernel("register-tiled", Matmul, "a thread keeps 8 x 8 accumulators in registers",
            &PerTile::matmul::<f32, register_tiled::register_tiled>(register_tiled::TILING)),
        kernel("vectorized", Matmul, "a load moves four values",
            &PerTile::matmul::<f32, matmul::vectorized::vectorized>(matmul::vectorized::TILING)),
        kernel("pipelined", Matmul, "copies run while the block multiplies",
            &PerTile::matmul::<f32, pipelined::pipelined>(pipelined::TILING)),
        kernel("block-sliced", Matmul, "split-K: blocks share the sums of a tile",
            &SplitK::of::<block_sliced::block_sliced>("block-sliced")).adding(Grouped),
        kernel("warp-sliced", Matmul, "sliced-K: warps share the sums of a small tile",
            &SplitK::of::<warp_sliced::warp_sliced>("warp-sliced")).adding(Grouped),
        kernel("narrow", Matmul, "for a narrow or modest C, tiles a quarter as wide",
            &SplitK::of::<narrow::narrow>("narrow")).adding(Grouped),
        kernel("matvec", Matmul, "for a B of one column, lanes share the sum of each row",
            &SplitK::of::<matvec::matvec>("matvec")).adding(Grouped),
        kernel("vecmat", Matmul, "for an A of one row, a lane sums each column",
            &SplitK::of::<vecmat::vecmat>("vecmat")).adding(Grouped),
        kernel("dots", Matmul, DOTS,
            &General::DOTS).adding(Grouped),
        kernel("dots", Matmul, DOTS,
            &General::DOTS_F64).adding(Grouped).of(Dtype::F64),
        kernel("patches", Matmul, "for batches of small matrices, a thread for each 4 x 4 cells",
            &General::PATCHES).adding(Grouped),
        kernel("strided", Matmul, STRIDED,
            &General::STRIDED).adding(Grouped),
        kernel("strided", Matmul, STRIDED,
            &General::STRIDED_F64).adding(Grouped).of(Dtype::F64),
        kernel("mma", Matmul, MMA,
            &PerTile::matmul::<F16, mma::mma_f16>(mma::TILING)).on_tensor_cores().of(Dtype::F16),
        kernel("mma", Matmul, MMA,
            &PerTile::matmul::<Bf16, mma::mma_bf16>(mma::TILING)).on_tensor_cores().of(Dtype::Bf16),
        kernel("wgmma", Matmul, WGMMA,
            &Wgmma::<F16, wgmma::wgmma_f16, pad::pad_f16>::METHOD).on_tensor_cores().of(Dtype::F16),
        kernel("wgmma", Matmul, WGMMA,
            &Wgmma::<Bf16, wgmma::wgmma_bf16, pad::pad_bf16>::METHOD).on_tensor_cores().of(Dtype::Bf16),
        kernel("split-mma", Matmul, "f32 as pairs of fp16, on the tensor cores",
            &Split::Mma).on_tensor_cores(),
        kernel("split-wgmma", Matmul, "f32 as pairs of fp16, on Hopper's tensor cores",
            &Split::Wgmma).on_tensor_cores(),
        kernel("split-fused", Matmul, "for small or thin products, f32 is split on its way in",
            &General::FUSED).on_tensor_cores(),
        kernel("dmma", Matmul, "f64 as it is, on the tensor cores",
            &General::DMMA).on_tensor_cores().of(Dtype::F64),
        kernel("ozaki", Matmul, "f64 as its remainders in bytes, on Hopper's tensor cores",
            &Ozaki).on_tensor_cores().of(Dtype::F64),
    ]
};

/// No rung of any ladder: it does whatever is only a matter of moving and scaling cells of a type.
pub fn mover(dtype: Dtype) -> &'static Kernel {
    const fn combine(method: &'static Combine, dtype: Dtype) -> Kernel {
        kernel("combine", Op::Saxpy, "batches in any layout, and their conjugates", method)
            .of(dtype)
    }
    static MOVERS: [Kernel; 4] = [
        kernel("rearrange", Op::Saxpy, "any strides and any type on each side", &Rearrange),
        combine(&Combine::F64, Dtype::F64),
        combine(&Combine::C32, Dtype::C32),
        combine(&Combine::C64, Dtype::C64),
    ];
    MOVERS.iter().find(|kernel| kernel.dtype == dtype.working()).expect("each working type has one")
}

/// Nor is this: it lays out the B of a product of a complex type.
pub(crate) fn doubler(dtype: Dtype) -> &'static Kernel {
    const IDEA: &str = "each row is followed by i times itself";
    static OF_C32: Kernel =
        kernel("double-rows", Op::Saxpy, IDEA, &Combine::DOUBLE_C32).of(Dtype::C32);
    static OF_C64: Kernel =
        kernel("double-rows", Op::Saxpy, IDEA, &Combine::DOUBLE_C64).of(Dtype::C64);
    if dtype == Dtype::C32 { &OF_C32 } else { &OF_C64 }
}

/// The order in which a kernel adds the terms of a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// One after another, as `naive` does.
    Sequential,
    /// In groups, but the same ones on every run.
    Grouped,
    /// As a tree, the same on every run. A `sum` is then held to a far tighter bound.
    Tree,
    /// In another on every run.
    Varying,
}

/// A way to do an operation on a device.
pub struct Kernel {
    /// What `--kernel` calls it.
    pub name: &'static str,
    /// What it computes.
    pub op: Op,
    /// The type of its inputs and its output.
    pub dtype: Dtype,
    /// What is new in it, in a few words.
    pub idea: &'static str,
    /// How it adds.
    pub order: Order,
    /// Whether it multiplies on the tensor cores.
    pub uses_tensor_cores: bool,
    pub(crate) method: &'static dyn Method,
}

const fn kernel(
    name: &'static str,
    op: Op,
    idea: &'static str,
    method: &'static dyn Method,
) -> Kernel {
    let (dtype, order) = (Dtype::F32, Order::Sequential);
    Kernel { name, op, dtype, idea, order, uses_tensor_cores: false, method }
}

/// The kernels of one operation, of every type.
pub fn kernels_of(op: Op) -> impl Iterator<Item = &'static Kernel> {
    KERNELS.iter().filter(move |kernel| kernel.op == op)
}

/// The entries of each name.
pub fn by_name() -> impl Iterator<Item = &'static [Kernel]> {
    KERNELS.chunk_by(|a, b| a.name == b.name)
}

/// Those of one type that `auto` may choose, the plainest first. `uncoalesced` is never worth it.
pub(crate) fn rungs(op: Op, dtype: Dtype) -> impl DoubleEndedIterator<Item = &'static Kernel> {
    KERNELS.iter().filter(move |it| it.op == op && it.takes(dtype) && it.name != "uncoalesced")
}

/// The kernel that makes the fewest demands of the card, and needs no workspace.
pub fn plainest(op: Op, dtype: Dtype) -> Result<&'static Kernel> {
    rungs(op, dtype).next().ok_or(Error::UnsupportedDtype { op, dtype })
}

/// The kernel of that name, for an operation.
pub fn find(op: Op, name: &str, dtype: Dtype) -> Result<&'static Kernel> {
    if !kernels_of(op).any(|kernel| kernel.name == name) {
        return Err(Error::UnknownKernel { op: Some(op), name: name.to_owned() });
    }
    named(name, Some(dtype))
}

/// The kernel of that name, of any operation. With no `dtype`, that of its first type.
pub fn named(name: &str, dtype: Option<Dtype>) -> Result<&'static Kernel> {
    let entries = by_name().find(|entries| entries[0].name == name);
    let entries =
        entries.ok_or_else(|| Error::UnknownKernel { op: None, name: name.to_owned() })?;
    let dtype = dtype.unwrap_or(entries[0].dtype);
    let wrong = Error::WrongDtype { op: entries[0].op, kernel: entries[0].name, dtype };
    entries.iter().find(|kernel| kernel.takes(dtype)).ok_or(wrong)
}

impl Kernel {
    const fn of(self, dtype: Dtype) -> Self {
        Self { dtype, ..self }
    }

    const fn adding(self, order: Order) -> Self {
        Self { order, ..self }
    }

    const fn on_tensor_cores(self) -> Self {
        Self { uses_tensor_cores: true, ..self.adding(Order::Grouped) }
    }

    /// The GPU function that does its main work.
    pub fn info(&self) -> KernelInfo {
        self.method.info()
    }

    /// Whether it cuts f32 values into pieces, for the tensor cores.
    pub fn splits(&self) -> bool {
        self.uses_tensor_cores && self.dtype == Dtype::F32
    }

    /// Whether all its sums are fused multiply-adds and additions of the values as they are.
    pub fn rounds_as_fma(&self) -> bool {
        !self.uses_tensor_cores || self.name == "dmma"
    }

    /// Whether it computes operands of that type: its own, or if it is general, complex ones of that.
    pub fn takes(&self, dtype: Dtype) -> bool {
        self.dtype == dtype || self.is_general() && self.dtype == dtype.part()
    }

    /// Whether it takes any problem of its type as it is: any layouts, a batch, and the rest of BLAS.
    pub fn is_general(&self) -> bool {
        self.method.is_general()
    }

    /// Every GPU function that a call may launch.
    pub fn functions(&self) -> Vec<KernelInfo> {
        [&[self.info()], self.method.helpers()].concat()
    }

    /// The tile of the output that each block computes, if a call is one launch of such blocks.
    pub fn tiling(&self, block: Option<Dim3>) -> Option<Tiling> {
        self.method.tiling(block)
    }

    /// Checks that the card and its driver can run it.
    pub fn check_runs_on(&self, card: &GpuInfo) -> Result<()> {
        Ok(card.check_runs(self.name, self.info().arch)?)
    }

    /// Checks that it works in blocks of the user's choice.
    pub fn check_takes(&self, block: Dim3) -> Result<()> {
        if let Some(fixed) = self.info().block.filter(|&fixed| fixed != block) {
            return Err(Error::FixedBlock {
                op: self.op,
                dtype: self.dtype,
                kernel: self.name,
                block: fixed,
            });
        }
        if matches!(self.op, Op::Vecadd | Op::Saxpy | Op::Sum) && block != Dim3::x(block.x) {
            return Err(Error::BlockNotFlat { kernel: self.name, block });
        }
        Ok(check_block(self.name, block)?)
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.dtype) == (other.name, other.dtype)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.dtype)
    }
}
