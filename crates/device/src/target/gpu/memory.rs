//! Loads and stores.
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

/// As a pointer. A kernel that has no `#[shared]` parameter gets it from its launch.
#[inline(always)]
pub fn dynamic_shared() -> usize {
    let address;
    // SAFETY: only takes an address.
    unsafe {
        asm!("cvta.shared.u64 {}, warpsmith_shared;", out(reg64) address, options(pure, nomem, nostack));
    }
    address
}

/// The address of a static in shared memory. Rust cannot declare one, so the builder does that, and
/// turns this comment into an instruction.
#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(asm_experimental_arch)]
macro_rules! shared_static {
    ($name:ident: $type:ty) => {{
        let address: usize;
        // SAFETY: only takes an address.
        unsafe {
            ::core::arch::asm!(
                concat!("// warpsmith-shared {} {} {} ", module_path!(), "::", stringify!($name), "_", line!()),
                out(reg64) address,
                const ::core::mem::align_of::<$type>(),
                const ::core::mem::size_of::<$type>(),
                options(pure, nomem, nostack),
            );
        }
        address
    }};
}

/// One access to a `$type` that lies in the words `$w`. The pieces of its assembly are what comes
/// before the width, between that and the registers, and after them.
macro_rules! access {
    ($type:ty, $way:ident $w:ident, [$op:expr, $lead:literal, $end:literal], $($rest:tt)*) => {{
        const { assert_one_access::<$type>() };
        macro_rules! narrow {
            ($width:literal) => {
                asm!(concat!($op, $width, $lead, "{}", $end), $way(reg32) $w[0], $($rest)*)
            };
        }
        match size_of::<$type>() {
            1 => narrow!(".u8"),
            2 => narrow!(".u16"),
            4 => narrow!(".b32"),
            8 => asm!(concat!($op, ".v2.b32", $lead, "{{{}, {}}}", $end),
                $way(reg32) $w[0], $way(reg32) $w[1], $($rest)*),
            _ => asm!(concat!($op, ".v4.b32", $lead, "{{{}, {}, {}, {}}}", $end),
                $way(reg32) $w[0], $way(reg32) $w[1], $way(reg32) $w[2], $way(reg32) $w[3], $($rest)*),
        }
    }};
}

macro_rules! load {
    ($name:ident($address:ty, $class:ident) = $op:literal, $($option:ident),*) => {
        #[inline(always)]
        pub unsafe fn $name<T: Pod>(address: $address) -> T {
            let mut w = [0u32; 4];
            access!(T, out w, [$op, " ", ", [{from}];"], from = in($class) address, options($($option),*));
            transmute_copy(&w)
        }
    };
}

macro_rules! store {
    ($name:ident($address:ty, $class:ident) = $op:literal) => {
        #[inline(always)]
        pub unsafe fn $name<T: Pod>(address: $address, value: T) {
            let w = words(value);
            access!(T, in w, [$op, " [{to}], ", ";"], to = in($class) address, options(nostack));
        }
    };
}

/// The comparison is in the assembly, or LLVM would widen it to 64 bits and make it a branch.
macro_rules! if_below {
    ($op:literal) => {
        concat!("{{ .reg .pred below; setp.lt.u32 below, {index}, {limit}; @below ", $op)
    };
}

load!(load_unchanging(usize, reg64) = "ld.global.nc", pure, readonly, nostack);
load!(
    load_unchanging_with_256_bytes(usize, reg64) = "ld.global.nc.L2::256B",
    pure,
    readonly,
    nostack
);
load!(load_global(usize, reg64) = "ld.global", readonly, nostack);
load!(load_shared(u32, reg32) = "ld.shared", pure, readonly, nostack);
store!(store_global(usize, reg64) = "st.global");
store!(store_shared(u32, reg32) = "st.shared");

macro_rules! load_if {
    ($name:ident = $op:literal, $($option:ident),*) => {
        #[inline(always)]
        pub unsafe fn $name<T: Pod>((_, from): (usize, usize), (index, limit): (u32, u32)) -> T {
            let mut w = [0u32; 4];
            access!(T, inout w, [if_below!($op), " ", ", [{from}]; }}"], from = in(reg64) from,
                index = in(reg32) index, limit = in(reg32) limit, options($($option),*));
            transmute_copy(&w)
        }
    };
}

load_if!(load_unchanging_if = "ld.global.nc", pure, readonly, nostack);
load_if!(load_global_if = "ld.global", readonly, nostack);

#[inline(always)]
pub unsafe fn store_global_if<T: Pod>(
    (_, to): (usize, usize),
    value: T,
    (index, limit): (u32, u32),
) {
    let w = words(value);
    access!(T, in w, [if_below!("st.global"), " [{to}], ", "; }}"], to = in(reg64) to,
        index = in(reg32) index, limit = in(reg32) limit, options(nostack));
}

#[inline(always)]
pub fn prefetch_if(address: usize, (index, limit): (u32, u32)) {
    // SAFETY: it changes nothing that a program can see.
    unsafe {
        asm!(concat!(if_below!("prefetch.global.L2"), " [{address}]; }}"), address = in(reg64) address,
            index = in(reg32) index, limit = in(reg32) limit, options(nostack));
    }
}

/// Given a plain sum, LLVM would work out every multiple of `bytes` early, and fill the registers
/// with them.
#[inline(always)]
pub fn step(mut address: usize, bytes: usize) -> usize {
    // SAFETY: it only adds.
    unsafe {
        asm!("add.s64 {0}, {0}, {1};", inout(reg64) address, in(reg64) bytes, options(pure, nomem, nostack));
    }
    address
}

#[inline(always)]
unsafe fn words<T: Pod>(value: T) -> [u32; 4] {
    let mut words = [0u32; 4];
    words.as_mut_ptr().cast::<T>().write_unaligned(value);
    words
}
