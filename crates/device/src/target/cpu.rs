//! On the CPU, every instruction is a call into the emulator.

use warpsmith_emulator::instructions;
pub use warpsmith_emulator::instructions::*;

use super::assert_one_access;
use crate::Pod;
use crate::panic_record::out_of_bounds_message;

/// The emulator calls a kernel through its descriptor, so it needs no entry point.
#[doc(hidden)]
#[macro_export]
macro_rules! ptx_entry {
    ($($entry:tt)*) => {};
}

#[cold]
#[track_caller]
pub fn out_of_bounds(what: &'static str, index: usize, len: usize) -> ! {
    panic!("{}", out_of_bounds_message(what, index as u64, len as u64))
}

macro_rules! typed_accesses {
    ($($load:ident $store:ident: $address:ty = $read:ident $write:ident;)*) => {$(
        #[inline(always)]
        #[track_caller]
        pub unsafe fn $load<T: Pod>(address: $address) -> T {
            const { assert_one_access::<T>() };
            let mut value = T::zeroed();
            // SAFETY: the caller's promise.
            unsafe { instructions::$read(address, bytemuck::bytes_of_mut(&mut value)) };
            value
        }

        #[inline(always)]
        #[track_caller]
        pub unsafe fn $store<T: Pod>(address: $address, value: T) {
            const { assert_one_access::<T>() };
            // SAFETY: the caller's promise.
            unsafe { instructions::$write(address, bytemuck::bytes_of(&value)) }
        }
    )*};
}

typed_accesses! {
    load_global store_global: usize = read_global write_global;
    load_shared store_shared: u32 = read_shared write_shared;
}

pub use load_global as load_unchanging;
