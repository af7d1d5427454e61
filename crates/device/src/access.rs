//! Whether a view of global memory can be written, which decides how it is read.

use crate::{Pod, target};

/// Marks a view of memory that stays unchanged, so the GPU may cache it freely.
#[derive(Clone, Copy)]
pub enum ReadOnly {}

/// Marks a view that can be written through.
#[derive(Clone, Copy)]
pub enum ReadWrite {}

/// [`ReadOnly`] or [`ReadWrite`].
pub trait Access: Copy + sealed::Load {}

impl Access for ReadOnly {}
impl Access for ReadWrite {}

pub(crate) mod sealed {
    use super::{Pod, ReadOnly, ReadWrite, target};

    pub trait Load {
        /// # Safety
        /// `address` must be inside the view, and a multiple of the size of `T`.
        unsafe fn load<T: Pod>(address: usize) -> T;
    }

    impl Load for ReadOnly {
        #[inline(always)]
        #[track_caller]
        unsafe fn load<T: Pod>(address: usize) -> T {
            // SAFETY: the caller's promise, and the launch keeps writers away from a read-only view.
            unsafe { target::load_unchanging(address) }
        }
    }

    impl Load for ReadWrite {
        #[inline(always)]
        #[track_caller]
        unsafe fn load<T: Pod>(address: usize) -> T {
            // SAFETY: the caller's promise.
            unsafe { target::load_global(address) }
        }
    }
}
