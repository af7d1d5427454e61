//! A launch on its way to the driver.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::c_void;
use std::mem;

use cust::error::CudaResult;
use cust::function::Function;
use cust::stream::Stream;
use cust::sys;
use warpsmith_device::Launch;
use warpsmith_device::kernel::RawVector;

use super::dependent;

/// A kernel that the driver has loaded. It is valid for as long as its module.
#[derive(Clone, Copy)]
pub struct Entry {
    pub function: usize,
    /// Whether it waits for the kernel before it by itself, and so may be launched early.
    pub is_dependent: bool,
}

impl Entry {
    pub fn function(&self) -> Function<'_> {
        // SAFETY: cust has no constructor for it, but a `Function` holds only that handle.
        unsafe { mem::transmute::<sys::CUfunction, Function>(self.function as _) }
    }
}

/// All that a launch needs but a stream.
pub struct Request {
    pub entry: Entry,
    pub launch: Launch,
    pub shared_bytes: u32,
    pub args: Arguments,
}

/// A kernel's arguments as the driver takes them: a pointer to each.
pub struct Arguments {
    pointers: Vec<*mut c_void>,
    /// Where they point. It is no `Box`, whose moves would make them invalid.
    values: *mut dyn Any,
}

impl Arguments {
    pub fn new<T: Any>(values: T, point_at: impl FnOnce(&mut T) -> Vec<*mut c_void>) -> Self {
        let values = Box::into_raw(Box::new(values));
        // SAFETY: nobody else has it yet.
        Self { pointers: point_at(unsafe { &mut *values }), values }
    }

    /// The same, with two pointers for each slice that has a bit in `slices`.
    pub fn with_slices(mut self, slices: u32) -> Self {
        for nth in
            (0..u32::BITS - slices.leading_zeros()).rev().filter(|nth| slices >> nth & 1 == 1)
        {
            let len =
                self.pointers[nth as usize].wrapping_byte_add(mem::offset_of!(RawVector, len));
            self.pointers.insert(nth as usize + 1, len);
        }
        self
    }

    pub fn pointers(&self) -> &[*mut c_void] {
        &self.pointers
    }
}

impl Drop for Arguments {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and the pointers end here too.
        drop(unsafe { Box::from_raw(self.values) });
    }
}

thread_local! {
    static HELD: RefCell<Option<Vec<Request>>> = const { RefCell::new(None) };
}

/// Calls `queue`, and returns the requests that this thread has made meanwhile.
pub fn hold_back<E>(queue: impl FnOnce() -> Result<(), E>) -> Result<Vec<Request>, E> {
    struct EvenOnPanic;
    impl Drop for EvenOnPanic {
        fn drop(&mut self) {
            HELD.set(None);
        }
    }
    let _release = EvenOnPanic;
    HELD.set(Some(Vec::with_capacity(8)));
    queue().map(|()| HELD.take().unwrap_or_default())
}

impl Request {
    /// Gives it back, unless requests are being [held back](hold_back).
    pub fn unless_held(self) -> Option<Self> {
        HELD.with_borrow_mut(|held| {
            let Some(held) = held else { return Some(self) };
            held.push(self);
            None
        })
    }

    /// # Safety
    /// The arguments must be the kernel's, and meet its conditions. Its context must be current.
    pub unsafe fn queue(&self, stream: &Stream) -> CudaResult<()> {
        let &Self { entry, launch: launch @ Launch { grid, block }, shared_bytes, .. } = self;
        let (grid, block) = ((grid.x, grid.y, grid.z), (block.x, block.y, block.z));
        let (function, shape, args) =
            (&entry.function(), (launch, shared_bytes), self.args.pointers());
        // SAFETY: the caller's promise, and a dependent kernel has its wait.
        unsafe {
            if entry.is_dependent && dependent::launch(stream, function, shape, args) {
                return Ok(());
            }
            stream.launch(function, grid, block, shared_bytes, args)
        }
    }
}
