//! Prints through the driver, which shows the text once the host waits for the kernel.

use core::arch::nvptx::vprintf;
use core::fmt::{self, Write};
use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// One call of the driver is never mixed with another thread's, so a line should fit.
const LONGEST: usize = 512;

/// Nothing sets it, but as it is exported, no compiler can know that.
#[unsafe(export_name = "WARPSMITH_NEVER")]
static NEVER: AtomicBool = AtomicBool::new(false);

struct Line {
    bytes: [u8; LONGEST + 1],
    len: usize,
}

/// Prints the `text`.
#[inline(never)]
pub fn print(text: fmt::Arguments) {
    let mut line = Line { bytes: [0; _], len: 0 };
    // Only a `Display` of the kernel's own can fail, and what it wrote is still worth showing.
    _ = line.write_fmt(text);
    line.flush();
    if NEVER.load(Relaxed) {
        reserve_stack();
    }
}

/// ptxas sizes a kernel's stack by its direct calls, but formatting goes through function pointers, and
/// takes some 3 KB for a float. So this is called directly, though never in fact.
#[inline(never)]
fn reserve_stack() {
    let room = MaybeUninit::<[u8; 8 << 10]>::uninit();
    // SAFETY: it is an empty format.
    unsafe { vprintf(c"".as_ptr().cast(), room.as_ptr().cast()) };
}

impl Line {
    fn flush(&mut self) {
        self.bytes[self.len] = 0;
        let arguments = [self.bytes.as_ptr()];
        // SAFETY: the format takes one string, which ends in a zero.
        unsafe { vprintf(c"%s".as_ptr().cast(), arguments.as_ptr().cast()) };
        self.len = 0;
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes().filter(|&byte| byte != 0) {
            if self.len >= LONGEST {
                self.flush();
            }
            (self.bytes[self.len], self.len) = (byte, self.len + 1);
        }
        Ok(())
    }
}
