//! Atomics: accesses that are each one indivisible step, so that any threads may make them at once.
//!
//! They put no other access in order. To hand data on with one, call a
//! [fence](crate::thread::device_fence) before the atomic that raises a flag, and after the one that sees it.

use crate::bounds::check_bounds;
use crate::target::{self, Place};
use crate::{Pod, SharedArray, VectorMut};

/// A number that atomics work on: `u32`, `i32`, `u64`, `i64`, `f32` or `f64`.
pub trait AtomicNumber: Pod + sealed::Number {}

/// One of those that is an integer.
pub trait AtomicInteger: AtomicNumber + sealed::Integer {}

/// Each of these needs a place that is aligned, and inside memory that may be written.
pub(crate) mod sealed {
    use super::Place;

    pub trait Number: Sized {
        unsafe fn get(place: Place) -> Self;
        unsafe fn set(place: Place, value: Self);
        unsafe fn add(place: Place, value: Self) -> Self;
        unsafe fn sub(place: Place, value: Self) -> Self;
        unsafe fn swap(place: Place, value: Self) -> Self;
        unsafe fn compare_and_swap(place: Place, expected: Self, value: Self) -> Self;
    }

    pub trait Integer {
        unsafe fn min(place: Place, value: Self) -> Self;
        unsafe fn max(place: Place, value: Self) -> Self;
        unsafe fn and(place: Place, value: Self) -> Self;
        unsafe fn or(place: Place, value: Self) -> Self;
        unsafe fn xor(place: Place, value: Self) -> Self;
    }
}

/// Each has its PTX, and what that computes, for the emulator.
macro_rules! updates {
    ($class:ident: $($name:ident($place:ident $(, $operand:ident)*) = $ptx:expr, $update:expr;)*) => {$(
        #[inline(always)]
        #[track_caller]
        unsafe fn $name($place: Place $(, $operand: Self)*) -> Self {
            // SAFETY: the caller's promise.
            unsafe { target::update!($place, $ptx, $class, [$($operand)*], $update) }
        }
    )*};
}

macro_rules! numbers {
    ($($number:ident in $class:ident: $bits:literal, $sum:literal, $add:expr, $negate:expr;)*) => {$(
        impl AtomicNumber for $number {}

        impl sealed::Number for $number {
            updates! { $class:
                add(place, value) = $sum, |old| $add(place, old, value);
                swap(place, value) = concat!("exch.", $bits), |_| value;
                compare_and_swap(place, expected, value) = concat!("cas.", $bits),
                    |old: Self| if old.to_ne_bytes() == expected.to_ne_bytes() { value } else { old };
            }

            #[inline(always)]
            #[track_caller]
            unsafe fn sub(place: Place, value: Self) -> Self {
                // SAFETY: the caller's promise.
                unsafe { Self::add(place, $negate(value)) }
            }

            #[inline(always)]
            #[track_caller]
            unsafe fn get(place: Place) -> Self {
                // SAFETY: the caller's promise.
                unsafe { target::atomic_load!(place, $bits, $class) }
            }

            #[inline(always)]
            #[track_caller]
            unsafe fn set(place: Place, value: Self) {
                // SAFETY: the caller's promise.
                unsafe { target::atomic_store!(place, $bits, $class, value) }
            }
        }
    )*};
}

numbers! {
    u32 in reg32: "b32", "add.u32", |_, a, b| u32::wrapping_add(a, b), u32::wrapping_neg;
    i32 in reg32: "b32", "add.s32", |_, a, b| i32::wrapping_add(a, b), i32::wrapping_neg;
    u64 in reg64: "b64", "add.u64", |_, a, b| u64::wrapping_add(a, b), u64::wrapping_neg;
    i64 in reg64: "b64", "add.u64", |_, a, b| i64::wrapping_add(a, b), i64::wrapping_neg;
    f32 in reg32: "b32", "add.f32", target::add_f32, |x: f32| -x;
    f64 in reg64: "b64", "add.f64", |_, a: f64, b| a + b, |x: f64| -x;
}

macro_rules! integers {
    ($($integer:ident in $class:ident: $bits:literal, $type:literal;)*) => {$(
        impl AtomicInteger for $integer {}

        impl sealed::Integer for $integer {
            updates! { $class:
                min(place, value) = concat!("min.", $type), |old| Ord::min(old, value);
                max(place, value) = concat!("max.", $type), |old| Ord::max(old, value);
                and(place, value) = concat!("and.", $bits), |old: Self| old & value;
                or(place, value) = concat!("or.", $bits), |old: Self| old | value;
                xor(place, value) = concat!("xor.", $bits), |old: Self| old ^ value;
            }
        }
    )*};
}

integers! {
    u32 in reg32: "b32", "u32";
    i32 in reg32: "b32", "s32";
    u64 in reg64: "b64", "u64";
    i64 in reg64: "b64", "s64";
}

/// Gives each kind of memory the same methods.
macro_rules! methods {
    ($bound:ident, $sealed:ident: $methods:tt) => {
        impl<T: $bound> VectorMut<T> {
            methods!(@each $sealed, self [index: usize] self.place_of(index), $methods);
        }

        impl<T: $bound, const LEN: usize> SharedArray<T, LEN> {
            methods!(@each $sealed, self [index: usize] Place::Shared(self.checked_address(index)), $methods);
        }

        impl<T: $bound> RawPlace<T> {
            methods!(@each $sealed, self [] Place::Raw(self.0.expose_provenance()), $methods);
        }
    };
    (@each $sealed:ident, $self:ident $where:tt $place:expr, {$($method:tt)*}) => {
        $(methods!(@one $sealed, $self $where $place, $method);)*
    };
    (@one $sealed:ident, $self:ident [$($index:ident: $type:ty)?] $place:expr,
        [$(#[$doc:meta])* $name:ident = $function:ident($($operand:ident),*) -> $result:ty]) => {
        $(#[$doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $name($self, $($index: $type,)? $($operand: T),*) -> $result {
            // SAFETY: an index has been checked, and a pointer vouched for.
            unsafe { <T as sealed::$sealed>::$function($place, $($operand),*) }
        }
    };
}

methods!(AtomicNumber, Number: {
    [/// Reads an element that others may be changing with atomics, where `get` would race.
    atomic_get = get() -> T]
    [/// Writes an element that others may be reading with atomics.
    atomic_set = set(value) -> ()]
    [/// Adds to an element, and returns what it held. Integers wrap. On a GPU the order of the additions,
    /// and so the rounding of floats, varies between runs. In global memory, subnormal `f32` count as zero.
    atomic_add = add(value) -> T]
    [/// Likewise subtracts.
    atomic_sub = sub(value) -> T]
    [/// Replaces an element, and returns what it held.
    atomic_swap = swap(value) -> T]
    [/// Replaces an element if it has the bits that are `expected`, and either way returns what it held.
    atomic_compare_and_swap = compare_and_swap(expected, value) -> T]
});

methods!(AtomicInteger, Integer: {
    [/// Lowers an element to `value`, and returns what it held.
    atomic_min = min(value) -> T]
    [/// Raises an element to `value`, and returns what it held.
    atomic_max = max(value) -> T]
    [/// Clears all but some `bits` of an element, and returns what it held.
    atomic_and = and(bits) -> T]
    [/// Sets some `bits` of an element, and returns what it held.
    atomic_or = or(bits) -> T]
    [/// Flips some `bits` of an element, and returns what it held.
    atomic_xor = xor(bits) -> T]
});

impl<T: Pod> VectorMut<T> {
    #[inline(always)]
    #[track_caller]
    fn place_of(self, index: usize) -> Place {
        check_bounds(self.address_of(0), "index", index, self.len());
        Place::Global(self.address_of(index))
    }
}

/// The atomics on what a raw pointer points to.
#[derive(Clone, Copy)]
pub struct RawPlace<T>(*mut T);

impl<T> RawPlace<T> {
    /// # Safety
    /// For as long as the result is used, `pointer` must be aligned, and point to global or shared memory
    /// that may be written.
    #[inline(always)]
    pub unsafe fn new(pointer: *mut T) -> Self {
        Self(pointer)
    }
}
