//! A `libcuda` that plays the machines which nobody keeps for testing. It runs no kernel: it
//! describes one card with 1 GB free, and rejects all PTX.
//!
//! `FAKE_DRIVER` holds three numbers: the driver's version, the result of `cuInit`, and the card's
//! compute capability, as in `12040 0 75`.
#![allow(non_snake_case, reason = "the names are NVIDIA's")]

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::{env, ptr};

const SUCCESS: c_int = 0;
const INVALID_PTX: c_int = 218;
const DRIVER_MISMATCH: c_int = 803;

const CAPABILITY_MAJOR: c_int = 75;
const CAPABILITY_MINOR: c_int = 76;
const JIT_ERROR_LOG: c_uint = 5;

const MEMORY: usize = 1_000_000_000;

fn setting(nth: usize) -> c_int {
    let settings = env::var("FAKE_DRIVER").unwrap_or_default();
    settings.split(' ').nth(nth).and_then(|number| number.parse().ok()).unwrap_or(0)
}

fn answer<T>(into: &mut T, value: T) -> c_int {
    *into = value;
    SUCCESS
}

/// # Safety
/// `into` must have room for `text`.
unsafe fn answer_text(into: *mut c_char, text: &CStr) {
    // SAFETY: the caller's promise.
    unsafe { into.copy_from(text.as_ptr(), text.count_bytes() + 1) }
}

macro_rules! export {
    ($(fn $name:ident($($parameter:tt: $type:ty),*) $body:block)*) => {
        $(#[unsafe(no_mangle)] extern "C" fn $name($($parameter: $type),*) -> c_int $body)*
    };
}

// In C's calling convention a function may leave out the trailing parameters that it ignores.
export! {
    fn cuDriverGetVersion(version: &mut c_int) { answer(version, setting(0)) }
    fn cuInit() { setting(1) }
    fn cuDeviceGetCount(count: &mut c_int) { answer(count, 1) }
    fn cuDeviceGet(device: &mut c_int) { answer(device, 0) }
    fn cuDeviceTotalMem_v2(bytes: &mut usize) { answer(bytes, MEMORY) }
    fn cuMemGetInfo_v2(free: &mut usize) { answer(free, MEMORY) }
    fn cuDevicePrimaryCtxRetain(context: &mut usize) { answer(context, 1) }
    fn cuDevicePrimaryCtxRelease_v2() { SUCCESS }
    fn cuCtxSetCurrent() { SUCCESS }
    fn cuStreamCreateWithPriority(stream: &mut usize) { answer(stream, 1) }
    fn cuStreamSynchronize() { SUCCESS }
    fn cuStreamDestroy_v2() { SUCCESS }
    fn cuMemFreeHost() { SUCCESS }

    fn cuMemAllocHost_v2(memory: &mut *mut u64, bytes: usize) {
        answer(memory, vec![0; bytes.div_ceil(8)].leak().as_mut_ptr())
    }

    fn cuDeviceGetName(name: *mut c_char) {
        // SAFETY: cust passes 128 bytes.
        unsafe { answer_text(name, c"Fake Card") };
        SUCCESS
    }

    fn cuDeviceGetAttribute(value: &mut c_int, attribute: c_int) {
        answer(value, match attribute {
            CAPABILITY_MAJOR => setting(2) / 10,
            CAPABILITY_MINOR => setting(2) % 10,
            _ => 40,
        })
    }

    fn cuGetErrorString(error: c_int, words: &mut *const c_char) {
        answer(words, match error {
            INVALID_PTX => c"a PTX JIT compilation failed".as_ptr(),
            DRIVER_MISMATCH => c"unsupported display driver / cuda driver combination".as_ptr(),
            _ => ptr::null(),
        })
    }

    fn cuModuleLoadDataEx(
        _: usize, _: usize, count: c_uint, options: *const c_uint, values: *const *mut c_void
    ) {
        for nth in 0..count as usize {
            // SAFETY: both arrays have `count` entries, and the runtime's log has 8 KB.
            unsafe {
                if *options.add(nth) == JIT_ERROR_LOG {
                    answer_text((*values.add(nth)).cast(), c"line 7: the fake driver says no");
                }
            }
        }
        INVALID_PTX
    }
}
