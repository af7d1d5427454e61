//! A kernel's view of a vector in global memory.

use core::marker::PhantomData;

use crate::access::{Access, ReadOnly, ReadWrite};
use crate::bounds::{check_bounds, expect_bounds};
use crate::kernel::{Param, RawMatrix, RawVector};
use crate::{MatrixView, Pod, target};

/// A vector that no thread writes.
pub type Vector<T> = VectorView<T, ReadOnly>;

/// A vector that every thread may read and write.
pub type VectorMut<T> = VectorView<T, ReadWrite>;

/// The type behind [`Vector`] and [`VectorMut`]. `T` is plain data of 1, 2, 4, 8 or 16 bytes.
///
/// Like a `Cell` it reads and writes by value, so a race gives a wrong number and nothing worse.
#[derive(Clone, Copy)]
pub struct VectorView<T, A> {
    address: usize,
    len: usize,
    // The pointer makes it `!Send`: a view must not leave the thread that it was given to.
    marker: PhantomData<(*mut T, A)>,
}

impl<T: Pod, A: Access> Param for VectorView<T, A> {
    type Raw = RawVector;

    #[inline(always)]
    unsafe fn from_raw(raw: RawVector) -> Self {
        Self::new(raw)
    }
}

impl<T: Pod, A: Access> VectorView<T, A> {
    #[inline(always)]
    pub(crate) fn new(RawVector { address, len }: RawVector) -> Self {
        Self { address, len, marker: PhantomData }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// Reads an element. Panics if there is none at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, index: usize) -> T {
        check_bounds(self.address, "index", index, self.len);
        // SAFETY: just checked.
        unsafe { self.get_unchecked(index) }
    }

    /// Reads an element, as if the vector went on with zeros.
    #[inline(always)]
    #[track_caller]
    pub fn get_or_zero(self, index: usize) -> T {
        if index < self.len {
            // SAFETY: just checked.
            unsafe { self.get_unchecked(index) }
        } else {
            target::skip_global(self.address, size_of::<T>(), false);
            T::zeroed()
        }
    }

    /// Reads the `nth` run of `N` neighbours, with zeros beyond the end. Unless the vector ends
    /// inside the run, this is one wide load.
    #[inline(always)]
    #[track_caller]
    pub fn get_run_or_zero<const N: usize>(self, nth: usize) -> [T; N]
    where
        [T; N]: Pod,
    {
        if nth < self.len / N {
            // SAFETY: just checked.
            return unsafe { self.get_run_unchecked(nth * N) };
        }
        target::skip_global(self.address, size_of::<[T; N]>(), false);
        let mut run = [T::zeroed(); N];
        for (i, value) in run.iter_mut().enumerate() {
            *value = self.get_or_zero(nth.saturating_mul(N).saturating_add(i));
        }
        run
    }

    /// Reads an element with no bounds check.
    ///
    /// # Safety
    /// `index` must be less than the length.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get_unchecked(self, index: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { A::load(self.address_of_run(index, 1)) }
    }

    /// Reads `N` neighbours in one wide load, with no checks.
    ///
    /// # Safety
    /// They must all be in bounds, and `index` must be a multiple of `N`.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get_run_unchecked<const N: usize>(self, index: usize) -> [T; N]
    where
        [T; N]: Pod,
    {
        // SAFETY: the caller's promise.
        unsafe { A::load(self.address_of_run(index, N)) }
    }

    /// The same bytes as elements of another type, for wider or narrower accesses.
    #[inline(always)]
    pub fn cast<U: Pod>(self) -> VectorView<U, A> {
        let len = self.len * size_of::<T>() / size_of::<U>();
        VectorView::new(RawVector { address: self.address, len })
    }

    /// The `nth` of the matrices of `rows` x `cols` that lie one after another in the vector.
    /// Panics if the vector ends before that one does.
    #[inline(always)]
    #[track_caller]
    pub fn matrix(self, nth: usize, rows: usize, cols: usize) -> MatrixView<T, A> {
        let cells = rows.saturating_mul(cols);
        let first = nth.saturating_mul(cells);
        if let Some(last) = first.saturating_add(cells).checked_sub(1) {
            check_bounds(self.address, "index", last, self.len);
        }
        // SAFETY: just checked.
        unsafe { self.matrix_unchecked(nth, rows, cols) }
    }

    /// Like [`matrix`](Self::matrix), with no bounds check.
    ///
    /// # Safety
    /// That matrix must end inside the vector.
    #[inline(always)]
    pub unsafe fn matrix_unchecked(self, nth: usize, rows: usize, cols: usize) -> MatrixView<T, A> {
        MatrixView::new(RawMatrix { address: self.address_of(nth * (rows * cols)), rows, cols })
    }

    #[inline(always)]
    pub(crate) fn address_of(self, index: usize) -> usize {
        self.address + index * size_of::<T>()
    }

    /// The address of `len` elements that the caller vouches for.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn address_of_run(self, index: usize, len: usize) -> usize {
        expect_bounds(self.address, "index", index.saturating_add(len.max(1) - 1), self.len);
        self.address_of(index)
    }
}

impl<T: Pod> VectorMut<T> {
    /// Writes an element. Panics if there is none at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, index: usize, value: T) {
        check_bounds(self.address, "index", index, self.len);
        // SAFETY: just checked.
        unsafe { self.set_unchecked(index, value) }
    }

    /// Writes an element if there is one at `index`. A block can then overhang the end.
    #[inline(always)]
    #[track_caller]
    pub fn set_if_inside(self, index: usize, value: T) {
        if index < self.len {
            // SAFETY: just checked.
            unsafe { self.set_unchecked(index, value) }
        } else {
            target::skip_global(self.address, size_of::<T>(), true);
        }
    }

    /// Writes what lies inside the vector of the `nth` run of `N` neighbours. Unless the vector
    /// ends inside the run, this is one wide store.
    #[inline(always)]
    #[track_caller]
    pub fn set_run_if_inside<const N: usize>(self, nth: usize, run: [T; N])
    where
        [T; N]: Pod,
    {
        if nth < self.len / N {
            // SAFETY: just checked.
            return unsafe { target::store_global(self.address_of(nth * N), run) };
        }
        target::skip_global(self.address, size_of::<[T; N]>(), true);
        for (i, &value) in run.iter().enumerate() {
            let index = nth.saturating_mul(N).saturating_add(i);
            if index < self.len {
                // SAFETY: just checked.
                unsafe { self.set_unchecked(index, value) };
            }
        }
    }

    /// Writes an element with no bounds check.
    ///
    /// # Safety
    /// `index` must be less than the length.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn set_unchecked(self, index: usize, value: T) {
        // SAFETY: the caller's promise.
        unsafe { target::store_global(self.address_of_run(index, 1), value) }
    }
}
