//! Fills in the [`PanicRecord`] and stops the kernel.
//!
//! Nothing here formats text or builds a value on the stack: either would give every kernel that
//! has a bounds check a frame in local memory.

use core::arch::{asm, nvptx};
use core::panic::{Location, PanicInfo};
use core::sync::atomic::{AtomicPtr, AtomicU32, Ordering::Relaxed};

use super::{block_idx, thread_idx};
use crate::panic_record::{PanicRecord, Text};

#[unsafe(no_mangle)]
static WARPSMITH_PANIC_RECORD: AtomicPtr<PanicRecord> = AtomicPtr::new(core::ptr::null_mut());

static PANICKED: AtomicU32 = AtomicU32::new(0);

/// The body of the `#[panic_handler]` that the builder generates.
#[inline(always)]
pub fn report_panic(info: &PanicInfo) -> ! {
    let message = info.message().as_str().unwrap_or("(the emulator can show the message)");
    record_and_trap(info.location().unwrap_or(Location::caller()), message, false, 0, 0)
}

#[inline(always)]
#[track_caller]
pub fn out_of_bounds(_view: usize, what: &'static str, index: usize, len: usize) -> ! {
    record_and_trap(Location::caller(), what, true, index, len)
}

#[cold]
#[inline(never)]
fn record_and_trap(at: &Location, message: &str, bounds: bool, index: usize, len: usize) -> ! {
    // SAFETY: the record is the runtime's, and only the first thread to panic writes it.
    unsafe {
        if PANICKED.swap(1, Relaxed) != 0 {
            // A trap here could cut the first thread off in mid-sentence.
            asm!("exit;", options(noreturn, nostack));
        }
        if let Some(record) = WARPSMITH_PANIC_RECORD.load(Relaxed).as_mut() {
            record.line = at.line();
            record.is_out_of_bounds = bounds.into();
            (record.index, record.len) = (index as u64, len as u64);
            (record.block, record.thread) = (block_idx(), thread_idx());
            copy_text(&mut record.file, at.file());
            copy_text(&mut record.message, message);
            asm!("membar.sys;", options(nostack));
        }
        nvptx::trap()
    }
}

#[inline(always)]
fn copy_text(to: &mut Text, from: &str) {
    let len = from.len().min(to.bytes.len());
    to.len = len as u32;
    to.bytes[..len].copy_from_slice(&from.as_bytes()[..len]);
}
