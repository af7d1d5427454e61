//! Loads, stores and atomics.
//!
//! They are assembly for two reasons. Through a Rust pointer an access is generic (`LD`, not `LDG`
//! or `LDS`), which cost a tiled matmul 40%. And a race between Rust accesses is undefined
//! behaviour, whereas here it is only a wrong number.

use core::arch::{asm, global_asm};
use core::mem::transmute_copy;

use crate::Pod;
use crate::target::assert_one_access;

global_asm!(".extern .shared .align 1024 .b8 warpsmith_shared[];");

#[inline(always)]
pub fn shared_base() -> u32 {
    let address;
    // SAFETY: only takes an address.
    unsafe {
        asm!("mov.u32 {}, warpsmith_shared;", out(reg32) address, options(pure, nomem, nostack));
    }
    address
}

macro_rules! load {
    ($name:ident($address:ty, $class:ident) = $op:literal, $($option:ident),*) => {
        #[inline(always)]
        pub unsafe fn $name<T: Pod>(address: $address) -> T {
            const { assert_one_access::<T>() };
            let mut w = [0u32; 4];
            macro_rules! narrow {
                ($suffix:literal) => {
                    asm!(concat!($op, $suffix, " {}, [{}];"),
                        out(reg32) w[0], in($class) address, options($($option),*))
                };
            }
            match size_of::<T>() {
                1 => narrow!(".u8"),
                2 => narrow!(".u16"),
                4 => narrow!(".b32"),
                8 => asm!(concat!($op, ".v2.b32 {{{}, {}}}, [{}];"),
                    out(reg32) w[0], out(reg32) w[1], in($class) address, options($($option),*)),
                _ => asm!(concat!($op, ".v4.b32 {{{}, {}, {}, {}}}, [{}];"),
                    out(reg32) w[0], out(reg32) w[1], out(reg32) w[2], out(reg32) w[3],
                    in($class) address, options($($option),*)),
            }
            transmute_copy(&w)
        }
    };
}

macro_rules! store {
    ($name:ident($address:ty, $class:ident) = $op:literal) => {
        #[inline(always)]
        pub unsafe fn $name<T: Pod>(address: $address, value: T) {
            const { assert_one_access::<T>() };
            let mut w = [0u32; 4];
            w.as_mut_ptr().cast::<T>().write_unaligned(value);
            macro_rules! narrow {
                ($suffix:literal) => {
                    asm!(concat!($op, $suffix, " [{}], {};"),
                        in($class) address, in(reg32) w[0], options(nostack))
                };
            }
            match size_of::<T>() {
                1 => narrow!(".u8"),
                2 => narrow!(".u16"),
                4 => narrow!(".b32"),
                8 => asm!(concat!($op, ".v2.b32 [{}], {{{}, {}}};"),
                    in($class) address, in(reg32) w[0], in(reg32) w[1], options(nostack)),
                _ => asm!(concat!($op, ".v4.b32 [{}], {{{}, {}, {}, {}}};"), in($class) address,
                    in(reg32) w[0], in(reg32) w[1], in(reg32) w[2], in(reg32) w[3], options(nostack)),
            }
        }
    };
}

macro_rules! atomic {
    ($name:ident($address:ty, $class:ident; $number:ty, $width:ident) = $op:literal) => {
        #[inline(always)]
        pub unsafe fn $name(address: $address, value: $number) -> $number {
            let old;
            asm!(concat!($op, " {}, [{}], {};"),
                out($width) old, in($class) address, in($width) value, options(nostack));
            old
        }
    };
}

load!(load_unchanging(usize, reg64) = "ld.global.nc", pure, readonly, nostack);
load!(load_global(usize, reg64) = "ld.global", readonly, nostack);
load!(load_shared(u32, reg32) = "ld.shared", pure, readonly, nostack);
store!(store_global(usize, reg64) = "st.global");
store!(store_shared(u32, reg32) = "st.shared");
atomic!(atomic_add_global_u32(usize, reg64; u32, reg32) = "atom.global.add.u32");
atomic!(atomic_add_global_u64(usize, reg64; u64, reg64) = "atom.global.add.u64");
atomic!(atomic_add_global_f32(usize, reg64; f32, reg32) = "atom.global.add.f32");
atomic!(atomic_max_global_u32(usize, reg64; u32, reg32) = "atom.global.max.u32");
atomic!(atomic_add_shared_u32(u32, reg32; u32, reg32) = "atom.shared.add.u32");
atomic!(atomic_max_shared_u32(u32, reg32; u32, reg32) = "atom.shared.max.u32");

#[inline(always)]
pub unsafe fn atomic_load_global_u64(address: usize) -> u64 {
    let value;
    asm!("ld.relaxed.gpu.global.u64 {}, [{}];", out(reg64) value, in(reg64) address, options(nostack));
    value
}
