//! Atomics on floats, and through raw pointers. `core::sync::atomic` has those on integers.

use core::cell::UnsafeCell;
use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Release, SeqCst};

use warpsmith_device::raw::RawPlace;
use warpsmith_device::thread::system_fence;

/// Puts the fences that an `ordering` asks for around an atomic.
macro_rules! ordered {
    ($ordering:expr, $fence:path, $atomic:expr) => {{
        if matches!($ordering, Release | AcqRel | SeqCst) {
            $fence();
        }
        let old = $atomic;
        if matches!($ordering, Acquire | AcqRel | SeqCst) {
            $fence();
        }
        old
    }};
}

/// Atomics through raw pointers, for each scope: a block, the device and the system.
///
/// # Safety
/// Each pointer must be aligned, and point to global or shared memory that may be written.
#[allow(clippy::missing_safety_doc)]
pub mod mid {
    use warpsmith_device::thread::{block_fence, device_fence};

    use super::*;

    macro_rules! function {
        ($scope:ident, [$($name:tt)*] = $method:ident($number:ty $(, $operand:ident)*) -> $result:ty) => {
            pastey::paste! {
                #[doc = concat!("As warpsmith's `", stringify!($method), "`.")]
                #[inline(always)]
                #[track_caller]
                pub unsafe fn [<$($name)* _ $scope>](ptr: *mut $number, ordering: Ordering, $($operand: $number),*) -> $result {
                    // SAFETY: the caller's promise.
                    ordered!(ordering, [<$scope _fence>], unsafe { RawPlace::new(ptr) }.$method($($operand),*))
                }
            }
        };
    }

    macro_rules! scope {
        ($scope:ident) => {
            pastey::paste! {
                /// A fence, unless the `ordering` is relaxed.
                #[inline(always)]
                #[track_caller]
                pub fn [<$scope _thread_fence>](ordering: Ordering) {
                    if ordering != Ordering::Relaxed {
                        [<$scope _fence>]();
                    }
                }
            }
            scope!($scope, bits: u32 32, u64 64);
            scope!($scope, numbers: u32 u64 i32 i64 f32 f64);
            scope!($scope, integers: u32 u64 i32 i64);
        };
        ($scope:ident, bits: $($number:ident $bits:tt),*) => {$(
            function!($scope, [atomic_load_ $bits] = atomic_get($number) -> $number);
            function!($scope, [atomic_store_ $bits] = atomic_set($number, val) -> ());
        )*};
        ($scope:ident, numbers: $($number:ident)*) => {$(
            function!($scope, [atomic_fetch_add_ $number] = atomic_add($number, val) -> $number);
            function!($scope, [atomic_fetch_sub_ $number] = atomic_sub($number, val) -> $number);
            function!($scope, [atomic_fetch_exch_ $number] = atomic_swap($number, val) -> $number);
            pastey::paste! {
                /// As warpsmith's `atomic_compare_and_swap`.
                #[inline(always)]
                #[track_caller]
                pub unsafe fn [<atomic_compare_and_swap_ $number _ $scope>](
                    ptr: *mut $number,
                    current: $number,
                    new: $number,
                    ordering: Ordering,
                ) -> $number {
                    // SAFETY: the caller's promise.
                    ordered!(ordering, [<$scope _fence>], unsafe { RawPlace::new(ptr) }.atomic_compare_and_swap(current, new))
                }
            }
        )*};
        ($scope:ident, integers: $($number:ident)*) => {$(
            function!($scope, [atomic_fetch_min_ $number] = atomic_min($number, val) -> $number);
            function!($scope, [atomic_fetch_max_ $number] = atomic_max($number, val) -> $number);
            function!($scope, [atomic_fetch_and_ $number] = atomic_and($number, val) -> $number);
            function!($scope, [atomic_fetch_or_ $number] = atomic_or($number, val) -> $number);
            function!($scope, [atomic_fetch_xor_ $number] = atomic_xor($number, val) -> $number);
        )*};
    }

    scope!(block);
    scope!(device);
    scope!(system);
}

macro_rules! floats {
    ($($name:ident, $block:ident, $system:ident: $float:ty;)*) => {$(
        /// A float in global or shared memory that threads may change at once.
        #[repr(transparent)]
        pub struct $name(UnsafeCell<$float>);

        pub use {$name as $block, $name as $system};

        // SAFETY: it is only reached by atomics.
        unsafe impl Sync for $name {}

        impl $name {
            /// One with this `value`.
            pub const fn new(value: $float) -> Self {
                Self(UnsafeCell::new(value))
            }

            /// Its value.
            pub fn into_inner(self) -> $float {
                self.0.into_inner()
            }

            floats!(@methods $float:
                "Reads it." load = atomic_get() -> $float;
                "Writes it." store = atomic_set(value) -> ();
                "Adds to it, and returns what it held." fetch_add = atomic_add(value) -> $float;
                "Subtracts from it, and returns what it held." fetch_sub = atomic_sub(value) -> $float;
                "Replaces it, and returns what it held." swap = atomic_swap(value) -> $float;
            );
        }
    )*};
    (@methods $float:ty: $($doc:literal $name:ident = $method:ident($($operand:ident)?) -> $result:ty;)*) => {$(
        #[doc = $doc]
        #[inline(always)]
        #[track_caller]
        pub fn $name(&self, $($operand: $float,)? ordering: Ordering) -> $result {
            // SAFETY: the cell may be written through a shared reference.
            ordered!(ordering, system_fence, unsafe { RawPlace::new(self.0.get()) }.$method($($operand)?))
        }
    )*};
}

floats! {
    AtomicF32, BlockAtomicF32, SystemAtomicF32: f32;
    AtomicF64, BlockAtomicF64, SystemAtomicF64: f64;
}
