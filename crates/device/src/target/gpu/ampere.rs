//! Ampere's instructions. As with Hopper's, callers keep the branches around the collective ones
//! uniform.

use core::arch::asm;

use crate::Pod;

#[allow(unexpected_cfgs, reason = "the builder sets it")]
const IS_AMPERE_OR_LATER: bool = !cfg!(warpsmith_arch = "sm_75");
#[allow(unexpected_cfgs, reason = "the builder sets it")]
const IS_HOPPER: bool = cfg!(warpsmith_arch = "sm_90a");

/// The comparison is in the assembly because LLVM would widen it to 64 bits.
#[inline(always)]
pub unsafe fn async_copy<T>(to: u32, from: usize, (index, limit): (u32, u32)) {
    if !IS_AMPERE_OR_LATER {
        return match size_of::<T>() {
            4 => copy_now::<u32>(to, from, (index, limit)),
            8 => copy_now::<[u32; 2]>(to, from, (index, limit)),
            _ => copy_now::<[u32; 4]>(to, from, (index, limit)),
        };
    }
    macro_rules! copy {
        ($cache:literal) => {
            asm!(
                "{{ .reg .pred inside; .reg .b32 fetched; setp.lt.u32 inside, {index}, {limit};",
                "selp.b32 fetched, {size}, 0, inside;",
                concat!("cp.async.", $cache, ".shared.global [{to}], [{from}], {size}, fetched; }}"),
                to = in(reg32) to, from = in(reg64) from, size = const size_of::<T>(),
                index = in(reg32) index, limit = in(reg32) limit, options(nostack),
            )
        };
    }
    // Only the widest copy can pass the L1 cache by.
    if size_of::<T>() == 16 { copy!("cg") } else { copy!("ca") }
}

#[inline(always)]
unsafe fn copy_now<T: Pod>(to: u32, from: usize, index_and_limit: (u32, u32)) {
    super::store_shared::<T>(to, super::load_unchanging_if((from, from), index_and_limit));
}

/// A load after which the L2 cache holds the 256 bytes around the value.
#[inline(always)]
pub unsafe fn load_with_neighbours<T: Pod>(address: usize) -> T {
    if IS_AMPERE_OR_LATER {
        super::load_unchanging_with_256_bytes(address)
    } else {
        super::load_unchanging(address)
    }
}

#[inline(always)]
pub fn async_copy_commit() {
    if IS_AMPERE_OR_LATER {
        // SAFETY: it only groups copies.
        unsafe { asm!("cp.async.commit_group;", options(nostack)) }
    }
}

#[inline(always)]
pub fn async_copy_wait<const PENDING: usize>() {
    if IS_AMPERE_OR_LATER {
        // SAFETY: it only waits.
        unsafe { asm!("cp.async.wait_group {};", const PENDING, options(nostack)) }
    }
}

#[inline(always)]
pub fn pack_bf16([low, high]: [f32; 2]) -> u32 {
    let packed;
    // SAFETY: arithmetic on registers.
    unsafe {
        asm!(
            "cvt.rn.bf16x2.f32 {}, {}, {};",
            out(reg32) packed, in(reg32) high, in(reg32) low, options(pure, nomem, nostack),
        );
    }
    packed
}

macro_rules! loads {
    ($($name:ident = $transpose:literal;)*) => {$(
        #[inline(always)]
        pub unsafe fn $name(line: u32) -> [u32; 4] {
            let (a, b, c, d);
            asm!(
                concat!("ldmatrix.sync.aligned.m8n8.x4", $transpose, ".shared.b16"),
                "{{{}, {}, {}, {}}}, [{}];",
                out(reg32) a, out(reg32) b, out(reg32) c, out(reg32) d, in(reg32) line,
                options(nostack),
            );
            [a, b, c, d]
        }
    )*};
}

loads! {
    load_matrices = "";
    load_matrices_transposed = ".trans";
}

macro_rules! products {
    ($($name:ident = $types:literal;)*) => {$(
        #[inline(always)]
        pub unsafe fn $name(a: [u32; 4], b: [u32; 2], mut c: [f32; 4]) -> [f32; 4] {
            asm!(
                concat!("mma.sync.aligned.m16n8k16.row.col.f32.", $types, ".f32"),
                "{{{0}, {1}, {2}, {3}}}, {{{4}, {5}, {6}, {7}}}, {{{8}, {9}}}, {{{0}, {1}, {2}, {3}}};",
                inout(reg32) c[0], inout(reg32) c[1], inout(reg32) c[2], inout(reg32) c[3],
                in(reg32) a[0], in(reg32) a[1], in(reg32) a[2], in(reg32) a[3],
                in(reg32) b[0], in(reg32) b[1], options(nostack),
            );
            c
        }
    )*};
}

products! {
    mma_f16 = "f16.f16";
    mma_bf16 = "bf16.bf16";
}

#[inline(always)]
pub unsafe fn mma_f64(a: [[f64; 2]; 2], b: [f64; 2], mut c: [f64; 4]) -> [f64; 4] {
    if IS_HOPPER {
        asm!(
            "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64",
            "{{{0}, {1}, {2}, {3}}}, {{{4}, {5}, {6}, {7}}}, {{{8}, {9}}}, {{{0}, {1}, {2}, {3}}};",
            inout(reg64) c[0], inout(reg64) c[1], inout(reg64) c[2], inout(reg64) c[3],
            in(reg64) a[0][0], in(reg64) a[0][1], in(reg64) a[1][0], in(reg64) a[1][1],
            in(reg64) b[0], in(reg64) b[1], options(nostack),
        );
        return c;
    }
    for nth in 0..4 {
        let (quad, half) = (nth / 2, nth % 2);
        asm!(
            "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64",
            "{{{0}, {1}}}, {{{2}}}, {{{3}}}, {{{0}, {1}}};",
            inout(reg64) c[2 * half], inout(reg64) c[2 * half + 1],
            in(reg64) a[quad][half], in(reg64) b[quad], options(nostack),
        );
    }
    c
}
