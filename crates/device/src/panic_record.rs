//! How a panic on the GPU reaches the host.
//!
//! The trap that ends a kernel takes the context and all device memory with it. So the panicking
//! thread first fills in a record in pinned host memory, which survives.

/// The PTX variable that the runtime sets to the record's device address.
pub const ADDRESS_SYMBOL: &core::ffi::CStr = c"WARPSMITH_PANIC_RECORD";

/// Text of bounded length, cut off where it does not fit.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Text {
    /// How many of the bytes are in use.
    pub len: u32,
    /// UTF-8, which may end in the middle of a character.
    pub bytes: [u8; 252],
}

/// What the first thread to panic leaves for the runtime.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PanicRecord {
    /// Zero until a thread has panicked.
    pub line: u32,
    /// If set, `message` names an axis, and `index` and `len` are those of a failed bounds check.
    pub is_out_of_bounds: u32,
    /// The index that was refused.
    pub index: u64,
    /// The length of its axis.
    pub len: u64,
    /// The place of the block in the grid.
    pub block: [u32; 3],
    /// The place of the thread in the block.
    pub thread: [u32; 3],
    /// The source file of `line`.
    pub file: Text,
    /// What it said.
    pub message: Text,
}
