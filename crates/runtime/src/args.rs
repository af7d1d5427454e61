//! Which host values may be passed for which kernel parameters.
//!
//! Outputs take `&mut`, so the borrow checker keeps a launch from reading, through a read-only
//! view, a buffer that it also writes.

use std::ffi::c_void;

use bytemuck::Pod;
use warpsmith_device::kernel::{Param, Plain, RawMatrix, RawVector};
use warpsmith_device::raw::Copied;
use warpsmith_device::{Matrix, MatrixMut, Vector, VectorMut};
use warpsmith_emulator::Role;

use crate::emulator::{HostMemory, View};
use crate::memory::Memory;
use crate::{Buffer, DeviceMatrix};

/// A host value that can be passed for a kernel parameter of type `P`.
///
/// # Safety
/// The raw form must meet the conditions of [`Param::from_raw`] on a device that it is on.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for the kernel parameter `{P}`",
    note = "`Vector` and `&[T]` take a `&Buffer`; `VectorMut` and `*mut T` take a `&mut Buffer`",
    note = "`Matrix` takes a `&DeviceMatrix`; `MatrixMut` takes a `&mut DeviceMatrix`",
    note = "`StridedMatrix` and `StridedMatrixMut` take those too, or `buffer.strided(..)?` and `buffer.strided_mut(..)?`"
)]
pub unsafe trait Arg<P: Param> {
    /// The bytes to pass.
    fn to_raw(&self) -> P::Raw;

    /// The memory that it names, if any.
    #[doc(hidden)]
    fn loan(&self) -> Option<Loan<'_>>;
}

/// A buffer, as a kernel is to see it.
pub struct Loan<'a> {
    pub(crate) memory: &'a Memory,
    pub(crate) is_aligned: bool,
    pub(crate) view: View,
}

impl Loan<'_> {
    pub(crate) fn on_host(&self) -> Option<(&HostMemory, View)> {
        if let Memory::Emulator(memory) = self.memory { Some((memory, self.view)) } else { None }
    }
}

// SAFETY: it names no memory.
#[diagnostic::do_not_recommend]
unsafe impl<T: Plain> Arg<T> for T {
    fn to_raw(&self) -> Self {
        *self
    }

    fn loan(&self) -> Option<Loan<'_>> {
        None
    }
}

// SAFETY: only an `unsafe` kernel has such a parameter, and its launch vouches for the value.
unsafe impl<T: Copy + Send + Sync + 'static> Arg<Copied<T>> for T {
    fn to_raw(&self) -> Self {
        *self
    }

    fn loan(&self) -> Option<Loan<'_>> {
        None
    }
}

macro_rules! memory {
    ($($arg:ty => $param:ty, $to_raw:expr, $role:ident $lend:ident;)*) => {$(
        // SAFETY: a launch checks the alignment. A buffer is freed only after the work queued on its
        // device, which runs in order, and the borrow keeps writers out of this launch.
        unsafe impl<T: Pod> Arg<$param> for $arg {
            fn to_raw(&self) -> <$param as Param>::Raw {
                $to_raw(&**self)
            }

            fn loan(&self) -> Option<Loan<'_>> {
                Some($lend(self, Role::$role))
            }
        }
    )*};
}

memory! {
    &Buffer<T> => Vector<T>, raw_vector, Input lend_vector;
    &Buffer<T> => &[T], raw_vector, UnseenInput lend_vector;
    &Buffer<T> => *const T, Buffer::address, UnseenInput lend_vector;
    &mut Buffer<T> => VectorMut<T>, raw_vector, Output lend_vector;
    &mut Buffer<T> => *mut T, Buffer::address, UnseenOutput lend_vector;
    &DeviceMatrix<T> => Matrix<T>, raw_matrix, Input lend_matrix;
    &mut DeviceMatrix<T> => MatrixMut<T>, raw_matrix, Output lend_matrix;
    &DeviceMatrix<T> => Vector<T>, raw_cells, Input lend_matrix;
    &mut DeviceMatrix<T> => VectorMut<T>, raw_cells, Output lend_matrix;
}

pub(crate) fn lend_vector<T: Pod>(buffer: &Buffer<T>, role: Role) -> Loan<'_> {
    let view = View { element_bytes: size_of::<T>(), cols: None, strided: None, role };
    let is_aligned = buffer.address().is_multiple_of(align_of::<T>());
    Loan { memory: &buffer.memory, is_aligned, view }
}

fn lend_matrix<T: Pod>(matrix: &DeviceMatrix<T>, role: Role) -> Loan<'_> {
    let loan = lend_vector(matrix.buffer(), role);
    Loan { view: View { cols: Some(matrix.cols()), ..loan.view }, ..loan }
}

fn raw_vector<T: Pod>(buffer: &Buffer<T>) -> RawVector {
    RawVector { address: start_of(buffer), len: buffer.len() }
}

/// Memory of no bytes has the address 0 on a GPU, which not even an empty slice may have.
fn start_of<T: Pod>(buffer: &Buffer<T>) -> usize {
    if buffer.address() == 0 { align_of::<T>().max(16) } else { buffer.address() }
}

fn raw_cells<T: Pod>(matrix: &DeviceMatrix<T>) -> RawVector {
    raw_vector(matrix.buffer())
}

fn raw_matrix<T: Pod>(matrix: &DeviceMatrix<T>) -> RawMatrix {
    RawMatrix { address: matrix.buffer().address(), rows: matrix.rows(), cols: matrix.cols() }
}

/// A tuple of [`Arg`]s for a kernel whose parameters are the tuple `Params`.
///
/// # Safety
/// As for [`Arg`], element by element.
#[diagnostic::on_unimplemented(
    message = "the arguments `{Self}` do not fit the kernel's parameters `{Params}`",
    note = "pass a tuple with one value for each parameter that is not `#[shared]`"
)]
pub unsafe trait Args<Params> {
    /// The tuple of raw forms.
    type Raw;

    /// The raw forms.
    fn to_raw(&self) -> Self::Raw;

    /// The memory that each names.
    #[doc(hidden)]
    fn loans(&self) -> Vec<Option<Loan<'_>>>;

    /// A pointer to each raw form, as the driver takes them.
    fn pointers(raw: &mut Self::Raw) -> Vec<*mut c_void>;
}

macro_rules! tuples {
    ([$($done:tt)*]) => { tuples!(@impl $($done)*); };
    ([$($done:tt)*] $next:tt $($rest:tt)*) => {
        tuples!(@impl $($done)*);
        tuples!([$($done)* $next] $($rest)*);
    };
    (@impl $(($arg:ident $param:ident $index:tt))*) => {
        #[allow(unused_variables, reason = "the empty tuple uses none")]
        // SAFETY: every element is an `Arg` for its parameter.
        unsafe impl<$($param: Param, $arg: Arg<$param>),*> Args<($($param,)*)> for ($($arg,)*) {
            type Raw = ($($param::Raw,)*);

            #[allow(clippy::unused_unit, reason = "that is the empty tuple")]
            fn to_raw(&self) -> Self::Raw {
                ($(self.$index.to_raw(),)*)
            }

            fn loans(&self) -> Vec<Option<Loan<'_>>> {
                vec![$(self.$index.loan()),*]
            }

            fn pointers(raw: &mut Self::Raw) -> Vec<*mut c_void> {
                vec![$((&raw mut raw.$index).cast()),*]
            }
        }
    };
}

tuples!([]
    (A0 P0 0) (A1 P1 1) (A2 P2 2) (A3 P3 3) (A4 P4 4) (A5 P5 5)
    (A6 P6 6) (A7 P7 7) (A8 P8 8) (A9 P9 9) (A10 P10 10) (A11 P11 11)
    (A12 P12 12) (A13 P13 13) (A14 P14 14) (A15 P15 15) (A16 P16 16)
    (A17 P17 17) (A18 P18 18) (A19 P19 19) (A20 P20 20) (A21 P21 21)
    (A22 P22 22) (A23 P23 23) (A24 P24 24) (A25 P25 25) (A26 P26 26)
    (A27 P27 27) (A28 P28 28) (A29 P29 29) (A30 P30 30) (A31 P31 31)
);
