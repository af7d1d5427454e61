//! The scratch memory of a plan: one buffer, in which everything that needs some has a slot.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use warpsmith_base::Size;
use warpsmith_runtime::{Buffer, Bytes, DeviceMatrix, Result};

/// What the driver gives an allocation of its own, so no slot shares a cache line with another.
const SLOT_ALIGNMENT: u128 = 256;

/// Hands out slots while a plan is made. It allocates nothing.
#[derive(Default)]
pub struct Reservations {
    end: u128,
}

/// The place of so many values of `T` in a workspace.
#[derive(Clone, Copy)]
pub struct Slot<T> {
    start: u128,
    bytes: u128,
    element: PhantomData<fn() -> T>,
}

impl<T> Slot<T> {
    /// One of no values, which any workspace has.
    pub const EMPTY: Self = Self { start: 0, bytes: 0, element: PhantomData };
}

impl Reservations {
    /// Sizes that no memory holds saturate.
    pub fn reserve<T>(&mut self, len: u128) -> Slot<T> {
        let start = self.end.checked_next_multiple_of(SLOT_ALIGNMENT).unwrap_or(u128::MAX);
        let bytes = Bytes::of::<T>(len).0;
        self.end = start.saturating_add(bytes);
        Slot { start, bytes, element: PhantomData }
    }

    pub fn bytes(&self) -> Bytes {
        Bytes(self.end)
    }
}

/// A workspace, for the length of one run.
#[derive(Clone, Copy)]
pub struct Workspace<'a>(&'a Buffer<u8>);

impl<'a> Workspace<'a> {
    /// # Safety
    /// The buffers that it gives out must not outlive `memory`, and no launch may get one slot
    /// twice. They may be written only if the caller has `memory` to itself.
    pub unsafe fn new(memory: &'a Buffer<u8>) -> Self {
        Self(memory)
    }

    pub fn get<T: Pod>(self, Slot { start, bytes, .. }: Slot<T>) -> Buffer<T> {
        // SAFETY: slots do not overlap, and the rest was promised to `new`.
        unsafe { window(self.0, start..start + bytes) }.cast().expect("a slot is whole elements")
    }

    pub fn matrix<T: Pod>(self, slot: Slot<T>, size: Size) -> Result<DeviceMatrix<T>> {
        self.get(slot).into_matrix(size.rows, size.cols)
    }
}

/// Some `bytes` of `memory`, which the plan has aligned and checked against its length.
///
/// # Safety
/// As for [`Buffer::alias`].
pub unsafe fn window(memory: &Buffer<u8>, bytes: Range<u128>) -> Buffer<u8> {
    // SAFETY: the caller's promise.
    unsafe { memory.alias(bytes.start as usize..bytes.end as usize) }
        .expect("the plan has checked the length")
}
