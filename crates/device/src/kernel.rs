//! The contract between `#[kernel]`, which implements it, and the runtime, which launches it.

use crate::Dim3;

/// An instruction set. Each has a PTX module of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arch {
    /// Turing (2018) and everything since.
    Sm75,
    /// Ampere (2020) and everything since.
    Sm80,
    /// Hopper, with the instructions that no later card has.
    Sm90a,
}

impl Arch {
    /// Its name in PTX.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sm75 => "sm_75",
            Self::Sm80 => "sm_80",
            Self::Sm90a => "sm_90a",
        }
    }

    /// The lowest compute capability that runs it, times ten.
    pub const fn min_sm(self) -> u32 {
        match self {
            Self::Sm75 => 75,
            Self::Sm80 => 80,
            Self::Sm90a => 90,
        }
    }

    /// Whether a card of compute capability `sm` (times ten) runs it.
    pub const fn runs_on(self, sm: u32) -> bool {
        match self {
            Self::Sm75 | Self::Sm80 => sm >= self.min_sm(),
            Self::Sm90a => sm == self.min_sm(),
        }
    }
}

/// What `#[kernel]` knows about a kernel.
#[derive(Clone, Copy, Debug)]
pub struct KernelInfo {
    /// The name of the function, and of its PTX entry point.
    pub name: &'static str,
    /// The Rust module that it is in, which tells it from a namesake in another crate.
    pub module: &'static str,
    /// The instruction set that it needs.
    pub arch: Arch,
    /// The one block shape that it works with, if it does not take any.
    pub block: Option<Dim3>,
    /// Blocks in a cluster.
    pub cluster: u32,
    /// The names of the parameters that take an argument, in order.
    pub params: &'static [&'static str],
    /// Its `#[shared]` parameters, in order.
    pub shared: &'static [SharedVariable],
}

impl KernelInfo {
    /// Where shared variable `index` starts. Each starts in bank 0, on a multiple of 128 bytes.
    pub const fn shared_offset(&self, index: usize) -> u32 {
        match index.checked_sub(1) {
            None => 0,
            Some(last) => {
                (self.shared_offset(last) + self.shared[last].bytes).next_multiple_of(128)
            }
        }
    }

    /// The shared memory that a block needs.
    pub const fn shared_bytes(&self) -> u32 {
        self.shared_offset(self.shared.len())
    }
}

/// One `#[shared]` parameter.
#[derive(Clone, Copy, Debug)]
pub struct SharedVariable {
    /// The parameter's name.
    pub name: &'static str,
    /// Its size.
    pub bytes: u32,
    /// The size of an element.
    pub element_bytes: usize,
    /// Its width, if it is a matrix.
    pub cols: Option<usize>,
}

impl SharedVariable {
    /// Describes a parameter of type `P`.
    pub const fn of<P: SharedParam>(name: &'static str) -> Self {
        assert!(P::BYTES <= 1 << 20, "no GPU has this much shared memory");
        Self { name, bytes: P::BYTES as u32, element_bytes: P::ELEMENT_BYTES, cols: P::COLS }
    }
}

/// A kernel's descriptor.
///
/// # Safety
/// `INFO`, `Params` and `Raw` must describe the PTX entry point. Leave that to `#[kernel]`.
pub unsafe trait Kernel: 'static {
    /// Its name and needs.
    const INFO: KernelInfo;
    /// The tuple of its parameter types, less the `#[shared]` ones.
    type Params;
    /// The tuple of their [`Param::Raw`] forms.
    type Raw: Copy + Send + Sync + 'static;

    /// A bit for each parameter that is a slice, and that its entry point takes as an address and a
    /// length, as Rust-CUDA's do.
    const SLICES: u32 = 0;

    /// Where it stands in the source.
    fn location() -> &'static core::panic::Location<'static> {
        core::panic::Location::caller()
    }

    /// Runs the kernel's body as the current thread.
    ///
    /// # Safety
    /// As for [`Param::from_raw`] and [`SharedParam::at_offset`], and as the kernel demands.
    unsafe fn run_thread(raw: Self::Raw);
}

/// A kernel that is not an `unsafe fn`.
///
/// # Safety
/// The kernel must be memory-safe with any arguments and any grid.
#[diagnostic::on_unimplemented(
    message = "the kernel `{Self}` is an `unsafe fn`",
    note = "launch it with `launch_unchecked`"
)]
pub unsafe trait SafeKernel: Kernel {}

/// The [hash](hash_of) of a kernel's name, by which its descriptor is found even in a private module.
pub struct Name<const HASH: u64>;

/// Says that a [`Name`] is that of the kernel `K`, which is for `cuda_std`.
#[diagnostic::on_unimplemented(message = "this is no `#[kernel]` of `cuda_std`")]
pub trait Names<K> {}

/// FNV-1a
pub const fn hash_of(name: &str) -> u64 {
    let (mut hash, mut bytes) = (0xcbf2_9ce4_8422_2325_u64, name.as_bytes());
    while let [byte, rest @ ..] = bytes {
        (hash, bytes) = ((hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3), rest);
    }
    hash
}

/// A type that a kernel can take from the host.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a `{Self}`",
    note = "use a number, a `bool`, an array of them, or a struct with `#[derive(Param)]`",
    note = "for global memory, use a view such as `Vector` or `MatrixMut`, `&[T]` or `*mut T`",
    note = "for shared memory, mark the parameter `#[shared]`"
)]
pub trait Param {
    /// The bytes that cross to the device, laid out alike on both sides.
    type Raw: Copy + Send + Sync + 'static;

    /// Whether it is a reference, which a kernel must not keep beyond its launch.
    #[doc(hidden)]
    const BORROWS: bool = false;

    /// For a parameter that the hardware reads where the driver put it: notes that `address`.
    /// Asking for it aligns the parameter to 64 bytes, and takes `arch = "sm_90a"`.
    #[doc(hidden)]
    #[inline(always)]
    fn locate(raw: Self::Raw, _address: impl FnOnce() -> usize) -> Self::Raw {
        raw
    }

    /// Rebuilds the parameter on the device.
    ///
    /// # Safety
    /// Memory that `raw` names must stay allocated until the kernel ends, and start on a multiple of
    /// 16 bytes, or for a strided view of an element's size. If the parameter is read-only, nothing
    /// may write that memory meanwhile. A slice's elements must be valid.
    unsafe fn from_raw(raw: Self::Raw) -> Self;
}

/// A parameter that is passed as it is: a number, a `bool`, an array of plain values, or a struct of
/// them with [`#[derive(Param)]`](macro@crate::Param).
///
/// # Safety
/// It must name no memory, and be laid out alike on the host and the GPU. Leave that to the derive.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not plain data, so it cannot be part of a kernel's parameter",
    note = "use a number, a `bool`, an array of them, or a struct with `#[derive(Param)]`",
    note = "pass a view, a slice or a pointer as a parameter of its own"
)]
pub unsafe trait Plain: Copy + Send + Sync + 'static {}

/// Refuses, at compile time, a parameter that a PTX entry point cannot declare.
#[doc(hidden)]
pub const fn check_param<P: Param>(is_last: bool, may_borrow: bool) {
    // Behind an alias, the lifetime could be `'static`.
    assert!(may_borrow || !P::BORROWS, "write this parameter as `&[T]`, with no alias or lifetime");
    assert!(align_of::<P::Raw>() <= 16, "a kernel's parameter is aligned to at most 16 bytes");
    // rustc leaves it out of the entry point, so each later one would get its neighbour's value.
    assert!(size_of::<P::Raw>() > 0 || is_last, "this parameter has no bytes; remove it");
}

/// Stops a kernel that another calls as a function, unless the launch is one that it allows. Its
/// safety may rest on the shape of its block.
#[doc(hidden)]
#[track_caller]
#[inline(always)]
pub fn check_call(KernelInfo { block, cluster, .. }: KernelInfo, block_dim: Dim3) {
    let is_allowed = cluster == 1 && block.is_none_or(|block| block == block_dim);
    assert!(is_allowed, "a kernel was called as a function, from a launch that it does not allow");
}

/// A type that can be a `#[shared]` parameter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be `#[shared]`",
    note = "use `SharedArray` or `SharedTile`"
)]
pub trait SharedParam {
    /// Its size.
    const BYTES: usize;
    /// The size of an element.
    const ELEMENT_BYTES: usize;
    /// Its width, if it is a matrix.
    const COLS: Option<usize> = None;

    /// Places it in the block's shared memory.
    ///
    /// # Safety
    /// `offset` must be a multiple of 128, and the `BYTES` from there on must be this value's alone.
    unsafe fn at_offset(offset: u32) -> Self;
}

/// A vector or slice on its way to the device.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawVector {
    /// The device address of the first element.
    pub address: usize,
    /// The number of elements.
    pub len: usize,
}

/// A row-major matrix on its way to the device.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawMatrix {
    /// The device address of the first element.
    pub address: usize,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
}

/// A strided matrix on its way to the device.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawStridedMatrix {
    /// The device address of the first cell.
    pub address: usize,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// The elements from a cell to the one below it.
    pub row_stride: usize,
    /// The elements from a cell to the one on its right.
    pub col_stride: usize,
}

/// A batch of strided matrices on its way to the device.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawBatch {
    /// The first matrix.
    pub first: RawStridedMatrix,
    /// The number of matrices.
    pub count: usize,
    /// The elements from one to the next.
    pub stride: usize,
}

/// A tensor map on its way to the device.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawTensorMap {
    /// The driver's description of it, which is all that a GPU reads.
    pub descriptor: [u64; 16],
    /// Where a running kernel has the descriptor.
    pub address: usize,
    /// The matrix, for the emulator.
    pub matrix: RawMatrix,
}

macro_rules! plain {
    ($($scalar:ty)*) => {$(
        // SAFETY: it names no memory, and both sides are little-endian with 64-bit addresses.
        unsafe impl Plain for $scalar {}
    )*};
}

plain!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

// SAFETY: an array is its elements, one after another.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

#[diagnostic::do_not_recommend]
impl<T: Plain> Param for T {
    type Raw = T;

    #[inline(always)]
    unsafe fn from_raw(value: T) -> T {
        value
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T> Param for $pointer {
            type Raw = usize;

            #[inline(always)]
            unsafe fn from_raw(address: usize) -> Self {
                address as Self
            }
        }
    )*};
}

pointers!(*const T, *mut T);

impl<T> Param for &[T] {
    type Raw = RawVector;
    const BORROWS: bool = true;

    #[inline(always)]
    unsafe fn from_raw(raw: RawVector) -> Self {
        // SAFETY: the caller vouches for the memory and its values.
        unsafe { core::slice::from_raw_parts(raw.address as _, raw.len) }
    }
}
