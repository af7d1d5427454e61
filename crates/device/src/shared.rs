//! A kernel's views of shared memory: a small, fast scratchpad that the threads of a block share.
//!
//! It starts out holding leftovers, and a thread sees another's writes only after
//! [`sync_threads`](crate::thread::sync_threads).

use core::marker::PhantomData;

use crate::bounds::{check_bounds, expect_bounds};
use crate::kernel::SharedParam;
use crate::{Pod, target};

/// `LEN` elements of shared memory. Declare it as a `#[shared]` parameter of the kernel.
#[derive(Clone, Copy)]
pub struct SharedArray<T, const LEN: usize> {
    address: u32,
    marker: PhantomData<*mut T>,
}

impl<T: Pod, const LEN: usize> SharedParam for SharedArray<T, LEN> {
    const BYTES: usize = LEN * size_of::<T>();
    const ELEMENT_BYTES: usize = size_of::<T>();

    #[inline(always)]
    unsafe fn at_offset(offset: u32) -> Self {
        Self { address: target::shared_base() + offset, marker: PhantomData }
    }
}

impl<T: Pod, const LEN: usize> SharedArray<T, LEN> {
    /// Reads an element. Panics if there is none at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, index: usize) -> T {
        // SAFETY: the address is checked.
        unsafe { target::load_shared(self.checked_address(index)) }
    }

    /// Writes an element. Panics if there is none at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, index: usize, value: T) {
        // SAFETY: the address is checked.
        unsafe { target::store_shared(self.checked_address(index), value) }
    }

    /// The bytes from element `index` on, as a tile.
    ///
    /// # Safety
    /// The tile must end inside the array, and start on a multiple of 16 bytes.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn tile_at<U: Pod, const R: usize, const C: usize>(
        self,
        index: u32,
    ) -> SharedTile<U, R, C> {
        let len = SharedTile::<U, R, C>::BYTES.div_ceil(size_of::<T>());
        SharedTile { address: self.address_of_run(index, len), marker: PhantomData }
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn checked_address(self, index: usize) -> u32 {
        check_bounds(self.address as usize, "index", index, LEN);
        self.address_of(index as u32)
    }

    #[inline(always)]
    pub(crate) fn address_of(self, index: u32) -> u32 {
        self.address + index * size_of::<T>() as u32
    }

    /// The address of `len` elements that the caller vouches for.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn address_of_run(self, index: u32, len: usize) -> u32 {
        expect_bounds(self.address as usize, "index", index as usize + len.max(1) - 1, LEN);
        self.address_of(index)
    }
}

/// A row-major matrix in shared memory. Declare it as a `#[shared]` parameter of the kernel.
#[derive(Clone, Copy)]
pub struct SharedTile<T, const ROWS: usize, const COLS: usize> {
    address: u32,
    marker: PhantomData<*mut T>,
}

impl<T: Pod, const ROWS: usize, const COLS: usize> SharedParam for SharedTile<T, ROWS, COLS> {
    const BYTES: usize = ROWS * COLS * size_of::<T>();
    const ELEMENT_BYTES: usize = size_of::<T>();
    const COLS: Option<usize> = Some(COLS);

    #[inline(always)]
    unsafe fn at_offset(offset: u32) -> Self {
        Self { address: target::shared_base() + offset, marker: PhantomData }
    }
}

impl<T: Pod, const ROWS: usize, const COLS: usize> SharedTile<T, ROWS, COLS> {
    /// Reads a cell. Panics if it is outside the tile.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, row: usize, col: usize) -> T {
        // SAFETY: the address is checked.
        unsafe { target::load_shared(self.checked_address(row, col)) }
    }

    /// Writes a cell. Panics if it is outside the tile.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, row: usize, col: usize, value: T) {
        // SAFETY: the address is checked.
        unsafe { target::store_shared(self.checked_address(row, col), value) }
    }

    /// Reads the `nth` run of `N` neighbours in a row, in one wide load. `N` must divide `COLS`.
    /// Panics if it is outside the tile.
    #[inline(always)]
    #[track_caller]
    pub fn get_run<const N: usize>(self, row: usize, nth: usize) -> [T; N]
    where
        [T; N]: Pod,
    {
        const { assert!(COLS.is_multiple_of(N), "the runs must fill a row") };
        // SAFETY: the address is checked and aligned, and a run that starts inside a row ends there.
        unsafe { target::load_shared(self.checked_address(row, nth.saturating_mul(N))) }
    }

    /// Writes the `nth` run of `N` neighbours in a row, as [`get_run`](Self::get_run) reads it.
    #[inline(always)]
    #[track_caller]
    pub fn set_run<const N: usize>(self, row: usize, nth: usize, run: [T; N])
    where
        [T; N]: Pod,
    {
        const { assert!(COLS.is_multiple_of(N), "the runs must fill a row") };
        // SAFETY: as in `get_run`.
        unsafe { target::store_shared(self.checked_address(row, nth.saturating_mul(N)), run) }
    }

    /// The same memory as another tile, which must be no larger.
    #[inline(always)]
    pub fn cast<U: Pod, const R: usize, const C: usize>(self) -> SharedTile<U, R, C> {
        const { assert!(SharedTile::<U, R, C>::BYTES <= Self::BYTES, "the other tile must fit") };
        SharedTile { address: self.address, marker: PhantomData }
    }

    /// Reads a cell with no bounds check.
    ///
    /// # Safety
    /// The cell must be inside the tile.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get_unchecked(self, row: usize, col: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { target::load_shared(self.expected_address(row, col)) }
    }

    /// Like [`get_run`](Self::get_run), with no bounds check.
    ///
    /// # Safety
    /// The run must be inside the tile.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get_run_unchecked<const N: usize>(self, row: usize, nth: usize) -> [T; N]
    where
        [T; N]: Pod,
    {
        const { assert!(COLS.is_multiple_of(N), "the runs must fill a row") };
        // SAFETY: the caller's promise.
        unsafe { target::load_shared(self.expected_address(row, nth * N)) }
    }

    /// Writes a cell with no bounds check.
    ///
    /// # Safety
    /// The cell must be inside the tile.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn set_unchecked(self, row: usize, col: usize, value: T) {
        // SAFETY: the caller's promise.
        unsafe { target::store_shared(self.expected_address(row, col), value) }
    }

    /// Like [`set_run`](Self::set_run), with no bounds check.
    ///
    /// # Safety
    /// The run must be inside the tile.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn set_run_unchecked<const N: usize>(self, row: usize, nth: usize, run: [T; N])
    where
        [T; N]: Pod,
    {
        const { assert!(COLS.is_multiple_of(N), "the runs must fill a row") };
        // SAFETY: the caller's promise.
        unsafe { target::store_shared(self.expected_address(row, nth * N), run) }
    }

    #[inline(always)]
    #[track_caller]
    fn checked_address(self, row: usize, col: usize) -> u32 {
        check_bounds(self.address as usize, "row", row, ROWS);
        check_bounds(self.address as usize, "column", col, COLS);
        self.address_of(row, col)
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn expected_address(self, row: usize, col: usize) -> u32 {
        expect_bounds(self.address as usize, "row", row, ROWS);
        expect_bounds(self.address as usize, "column", col, COLS);
        self.address_of(row, col)
    }

    #[inline(always)]
    fn address_of(self, row: usize, col: usize) -> u32 {
        let size = size_of::<T>() as u32;
        self.address + row as u32 * COLS as u32 * size + col as u32 * size
    }
}

/// Where some bytes of shared memory start: `(array, index)` or `(tile, row, column)`.
pub trait SharedPlace: sealed::Address {}

impl<T: Pod, const LEN: usize> SharedPlace for (SharedArray<T, LEN>, u32) {}
impl<T: Pod, const ROWS: usize, const COLS: usize> SharedPlace
    for (SharedTile<T, ROWS, COLS>, usize, usize)
{
}

pub(crate) mod sealed {
    use super::{Pod, SharedArray, SharedTile};

    pub trait Address {
        /// The address of so many `bytes`, which the caller vouches for.
        fn address(self, bytes: usize) -> u32;
    }

    impl<T: Pod, const LEN: usize> Address for (SharedArray<T, LEN>, u32) {
        #[inline(always)]
        #[track_caller]
        fn address(self, bytes: usize) -> u32 {
            self.0.address_of_run(self.1, bytes / size_of::<T>())
        }
    }

    impl<T: Pod, const ROWS: usize, const COLS: usize> Address
        for (SharedTile<T, ROWS, COLS>, usize, usize)
    {
        #[inline(always)]
        #[track_caller]
        fn address(self, bytes: usize) -> u32 {
            let (tile, row, col) = self;
            tile.expected_address(row, col + (bytes / size_of::<T>()).max(1) - 1);
            tile.expected_address(row, col)
        }
    }
}
