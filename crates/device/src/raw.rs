//! Memory as CUDA has it, behind raw pointers. The emulator cannot see its accesses one by one, so prefer
//! the views.

use core::ops::{Deref, DerefMut};

pub use crate::atomic::RawPlace;
use crate::kernel::Param;
use crate::target;

/// The start of the shared memory whose size the launch gives. It is aligned to 16 bytes.
#[inline(always)]
#[track_caller]
pub fn dynamic_shared<T>() -> *mut T {
    core::ptr::with_exposed_provenance_mut(target::dynamic_shared())
}

/// What [`#[address_space(shared)]`](macro@crate::address_space) makes of a static.
pub struct SharedStatic<T>(fn() -> *mut T);

impl<T> SharedStatic<T> {
    /// # Safety
    /// `locate` must give the block's own memory for a `T`. Its users must take the care that a
    /// `static mut` takes.
    pub const unsafe fn new(locate: fn() -> *mut T) -> Self {
        Self(locate)
    }

    /// Where this block has it.
    #[inline(always)]
    pub fn pointer(this: Self) -> *mut T {
        this.0()
    }
}

impl<T> Deref for SharedStatic<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: its maker's promise.
        unsafe { &*self.0() }
    }
}

impl<T> DerefMut for SharedStatic<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: its maker's promise.
        unsafe { &mut *self.0() }
    }
}

/// A parameter of a kernel for `cuda_std`, which may be of any type that can be copied.
pub struct Copied<T>(pub T);

impl<T: Copy + Send + Sync + 'static> Param for Copied<T> {
    type Raw = T;

    #[inline(always)]
    unsafe fn from_raw(value: T) -> Self {
        Self(value)
    }
}
