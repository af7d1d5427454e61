//! Prints through the driver, which shows the text once the host waits for the kernel.

use core::arch::nvptx::vprintf;
use core::fmt::{self, Write};

/// One call of the driver is never mixed with another thread's, so a line should fit.
const LONGEST: usize = 512;

struct Line {
    bytes: [u8; LONGEST + 1],
    len: usize,
}

#[inline(never)]
pub fn print(text: fmt::Arguments) {
    let mut line = Line { bytes: [0; _], len: 0 };
    // Only a `Display` of the kernel's own can fail, and what it wrote is still worth showing.
    _ = line.write_fmt(text);
    line.flush();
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
