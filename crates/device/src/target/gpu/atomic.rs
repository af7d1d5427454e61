//! Atomics and fences. Like loads and stores, they are assembly so that they name their kind of memory.

use core::arch::asm;

#[derive(Clone, Copy)]
pub enum Place {
    Global(usize),
    Shared(u32),
    Raw(usize),
}

/// The instruction goes on with `$rest` after the kind of memory, and has the address as `{at}`.
macro_rules! at_place {
    ($place:expr, $op:literal, $rest:expr, $($operands:tt)*) => {
        match $place {
            Place::Global(at) => core::arch::asm!(concat!($op, ".global.", $rest), $($operands)* at = in(reg64) at, options(nostack)),
            Place::Shared(at) => core::arch::asm!(concat!($op, ".shared.", $rest), $($operands)* at = in(reg32) at, options(nostack)),
            Place::Raw(at) => core::arch::asm!(concat!($op, ".", $rest), $($operands)* at = in(reg64) at, options(nostack)),
        }
    };
}

macro_rules! update {
    ($place:expr, $ptx:expr, $class:ident, [$($operand:ident)*], $update:expr) => {{
        let old;
        target::at_place!($place, "atom", concat!($ptx, " {}, [{at}]", $(target::operand!($operand),)* ";"),
            out($class) old, $(in($class) $operand,)*);
        old
    }};
}

macro_rules! operand {
    ($operand:ident) => {
        ", {}"
    };
}

macro_rules! atomic_load {
    ($place:expr, $bits:literal, $class:ident) => {{
        let value;
        target::at_place!($place, "ld.relaxed.gpu", concat!($bits, " {}, [{at}];"), out($class) value,);
        value
    }};
}

macro_rules! atomic_store {
    ($place:expr, $bits:literal, $class:ident, $value:expr) => {
        target::at_place!($place, "st.relaxed.gpu", concat!($bits, " [{at}], {};"), in($class) $value,)
    };
}

pub(crate) use {at_place, atomic_load, atomic_store, operand, update};

macro_rules! fences {
    ($($name:ident = $ptx:literal;)*) => {$(
        #[inline(always)]
        pub fn $name() {
            // SAFETY: it only waits.
            unsafe { asm!($ptx, options(nostack)) }
        }
    )*};
}

fences! {
    block_fence = "membar.cta;";
    device_fence = "membar.gl;";
    system_fence = "membar.sys;";
}
