//! A kernel's view of several strided matrices of one size, each a fixed step after the last.

use core::marker::PhantomData;

use crate::access::{Access, ReadOnly, ReadWrite};
use crate::kernel::{Param, RawBatch, RawStridedMatrix};
use crate::target::pin_size;
use crate::{Pod, StridedView};

/// A batch that no thread writes. A stride of 0 repeats one matrix.
pub type Batch<T> = BatchView<T, ReadOnly>;

/// A batch that every thread may read and write.
pub type BatchMut<T> = BatchView<T, ReadWrite>;

/// The type behind [`Batch`] and [`BatchMut`].
#[derive(Clone, Copy)]
pub struct BatchView<T, A> {
    raw: RawBatch,
    marker: PhantomData<(*mut T, A)>,
}

impl<T: Pod, A: Access> Param for BatchView<T, A> {
    type Raw = RawBatch;

    #[inline(always)]
    unsafe fn from_raw(raw: RawBatch) -> Self {
        Self { raw, marker: PhantomData }
    }
}

impl<T: Pod, A: Access> BatchView<T, A> {
    /// The number of matrices.
    #[inline(always)]
    pub fn count(self) -> usize {
        self.raw.count
    }

    /// The rows of each.
    #[inline(always)]
    pub fn rows(self) -> usize {
        self.raw.first.rows
    }

    /// The columns of each.
    #[inline(always)]
    pub fn cols(self) -> usize {
        self.raw.first.cols
    }

    /// The same, with its layout [pinned](crate::pin).
    #[inline(always)]
    pub fn pinned(mut self) -> Self {
        (self.raw.first, self.raw.stride) = (self.raw.first.pinned(), pin_size(self.raw.stride));
        self
    }

    /// The `nth` matrix. Beyond the last there are matrices of no rows, so nothing can panic.
    #[inline(always)]
    pub fn get_or_empty(self, nth: usize) -> StridedView<T, A> {
        let RawBatch { first, count, stride } = self.raw;
        let address = first.address.wrapping_add(nth.wrapping_mul(stride * size_of::<T>()));
        let rows = if nth < count { first.rows } else { 0 };
        StridedView::new(RawStridedMatrix { address, rows, ..first })
    }
}
