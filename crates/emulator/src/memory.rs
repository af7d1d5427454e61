//! A buffer in the emulator's global memory, which knows the bytes that were ever written.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};
use std::{alloc, slice};

use crate::SECTOR;
use crate::pages::Pages;

/// A running launch reads and writes whole words, atomically, as a straggler may read at any time.
const WORD: usize = size_of::<u32>();

/// What the driver gives.
const ALIGNMENT: usize = 256;

/// Memory starts as this byte, so an f32 that nothing wrote reads as NaN.
pub(crate) const UNWRITTEN: u8 = 0xff;

/// An allocation. It is held by a raw pointer, as kernels reach it by its address.
///
/// Several arguments of a launch can be ranges of one allocation. Offsets count from its start.
pub struct Memory {
    start: NonNull<u8>,
    len: usize,
    layout: alloc::Layout,
    /// What owns the bytes, if the heap does not.
    pages: Option<Pages>,
    /// For each sector, a bit for each byte that was written.
    written: Vec<AtomicU32>,
    /// Spares looking at those bits.
    is_all_written: AtomicBool,
    stragglers: Mutex<Vec<Straggler>>,
}

/// A thread that was given up on, and may go on reading the memory for as long as this is alive.
type Straggler = Weak<dyn Send + Sync>;

// SAFETY: it owns its bytes, as a `Box` would.
unsafe impl Send for Memory {}
// SAFETY: the bytes change only through `overwrite_range`, `discard` or a kernel, and all take
// `unsafe`. What else changes is atomic.
unsafe impl Sync for Memory {}

impl Memory {
    /// `len` bytes that nothing wrote, or `None` if the host has no room.
    pub fn new(len: usize) -> Option<Self> {
        let padded = len.max(1).checked_next_multiple_of(SECTOR)?;
        let layout = alloc::Layout::from_size_align(padded, ALIGNMENT).ok()?;
        // SAFETY: the layout's size is not zero.
        Self::over(len, layout, || NonNull::new(unsafe { alloc::alloc(layout) }), None)
    }

    /// At least `len` bytes between guards. Where there can be none, it has a `margin` more at each end.
    pub(crate) fn guarded(len: usize, margin: usize) -> Option<Self> {
        let Some(pages) = Pages::new(len) else { return Self::new(len.checked_add(2 * margin)?) };
        let (start, len) = pages.bytes();
        Self::over(
            len,
            alloc::Layout::from_size_align(len, ALIGNMENT).ok()?,
            || Some(start),
            Some(pages),
        )
    }

    fn over(
        len: usize,
        layout: alloc::Layout,
        allocate: impl FnOnce() -> Option<NonNull<u8>>,
        pages: Option<Pages>,
    ) -> Option<Self> {
        let mut written = Vec::new();
        written.try_reserve_exact(layout.size() / SECTOR).ok()?;
        let start = allocate()?;
        // SAFETY: that many bytes were just allocated.
        unsafe { start.write_bytes(UNWRITTEN, layout.size()) };
        written.resize_with(layout.size() / SECTOR, AtomicU32::default);
        let (is_all_written, stragglers) = Default::default();
        Some(Self { start, len, layout, pages, written, is_all_written, stragglers })
    }

    /// The address of its first byte.
    pub fn address(&self) -> usize {
        self.start.as_ptr().expose_provenance()
    }

    pub(crate) fn pages(&self) -> Option<&Pages> {
        self.pages.as_ref()
    }

    pub(crate) fn add_straggler(&self, straggler: Straggler) {
        self.stragglers().push(straggler);
    }

    fn stragglers(&self) -> MutexGuard<'_, Vec<Straggler>> {
        let mut stragglers = self.stragglers.lock().unwrap_or_else(PoisonError::into_inner);
        stragglers.retain(|straggler| straggler.strong_count() > 0);
        // What those that have ended did comes before what the caller does next.
        std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
        stragglers
    }

    /// The contents of `range`.
    pub fn range(&self, range: Range<usize>) -> &[u8] {
        // SAFETY: the bytes are owned and initialised, and writers promise to be alone.
        unsafe { slice::from_raw_parts(self.start_of(&range), range.len()) }
    }

    /// Has `write` replace all of `range`.
    ///
    /// # Safety
    /// Nothing else may use those bytes meanwhile, bar a view of a thread that was given up on.
    pub unsafe fn overwrite_range(&self, range: Range<usize>, write: impl FnOnce(&mut [u8])) {
        if self.stragglers().is_empty() {
            // SAFETY: the caller's promise.
            write(unsafe { slice::from_raw_parts_mut(self.start_of(&range), range.len()) });
        } else {
            let mut bytes = self.range(range.clone()).to_vec();
            write(&mut bytes);
            range.clone().zip(bytes).for_each(|(offset, byte)| self.store(offset, byte));
        }
        self.assume_written(range);
    }

    /// Makes `range` as if nothing had ever written it.
    ///
    /// # Safety
    /// As for [`overwrite_range`](Self::overwrite_range).
    pub unsafe fn discard(&self, range: Range<usize>) {
        // SAFETY: the caller's promise.
        unsafe { self.overwrite_range(range.clone(), |bytes| bytes.fill(UNWRITTEN)) };
        self.is_all_written.store(false, Relaxed);
        self.masks(range).for_each(|(written, mask)| _ = written.fetch_and(!mask, Relaxed));
    }

    /// The offsets in `range` of the bytes that nothing wrote.
    pub fn unwritten_in(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let range = if self.is_all_written() { 0..0 } else { range };
        range.filter(|&offset| !self.is_written(offset))
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The offset of the byte at `address`. It is beyond the end if that lies elsewhere.
    #[inline]
    pub(crate) fn offset_of(&self, address: usize) -> usize {
        address.wrapping_sub(self.start.addr().get())
    }

    fn assume_written(&self, range: Range<usize>) {
        self.is_all_written.fetch_or(range == (0..self.len), Relaxed);
        for (written, mask) in self.masks(range) {
            match mask {
                u32::MAX => written.store(mask, Relaxed),
                _ => _ = written.fetch_or(mask, Relaxed),
            }
        }
    }

    /// The entry of each sector that `range` touches, with a bit for each byte that it covers.
    fn masks(&self, range: Range<usize>) -> impl Iterator<Item = (&AtomicU32, u32)> {
        (range.start / SECTOR..range.end.div_ceil(SECTOR)).map(move |nth| {
            let below = |end: usize| (1u64 << end.saturating_sub(nth * SECTOR).min(SECTOR)) - 1;
            (&self.written[nth], (below(range.end) & !below(range.start)) as u32)
        })
    }

    fn start_of(&self, range: &Range<usize>) -> *mut u8 {
        let len = self.len;
        assert!(range.start <= range.end && range.end <= len, "{range:?} is not in {len} bytes");
        self.start.as_ptr().wrapping_add(range.start)
    }

    #[inline]
    pub(crate) fn is_all_written(&self) -> bool {
        self.is_all_written.load(Relaxed)
    }

    pub(crate) fn is_written(&self, offset: usize) -> bool {
        self.is_all_written()
            || self.written[offset / SECTOR].load(Relaxed) >> (offset % SECTOR) & 1 == 1
    }

    /// Copies out the bytes from `offset` on. The padding of the last sector may be read too.
    #[inline]
    pub(crate) fn read(&self, offset: usize, into: &mut [u8]) {
        let load = |offset| self.word(offset).load(Relaxed).to_ne_bytes();
        match into.as_chunks_mut::<WORD>() {
            (words, []) if offset.is_multiple_of(WORD) => {
                (0..).zip(words).for_each(|(nth, word)| *word = load(offset + nth * WORD));
            }
            _ => (offset..).zip(into).for_each(|(at, byte)| *byte = load(at)[at % WORD]),
        }
    }

    /// Stores the bytes of a sector that `mask` names.
    pub(crate) fn write_sector(&self, offset: usize, bytes: &[u8; SECTOR], mask: u32) {
        self.written[offset / SECTOR].fetch_or(mask, Relaxed);
        for (first, &word) in (0..).step_by(WORD).zip(bytes.as_chunks::<WORD>().0) {
            match mask >> first & 0b1111 {
                0b1111 => self.word(offset + first).store(u32::from_ne_bytes(word), Relaxed),
                some => (0..WORD)
                    .filter(|nth| some >> nth & 1 == 1)
                    .for_each(|nth| self.store(offset + first + nth, word[nth])),
            }
        }
    }

    fn store(&self, offset: usize, byte: u8) {
        let mut bytes = self.word(offset).load(Relaxed).to_ne_bytes();
        bytes[offset % WORD] = byte;
        self.word(offset).store(u32::from_ne_bytes(bytes), Relaxed);
    }

    /// The word that holds the byte at `offset`.
    #[inline]
    fn word(&self, offset: usize) -> &AtomicU32 {
        assert!(offset < self.layout.size());
        // SAFETY: it is aligned, and inside the allocation, which is whole sectors.
        unsafe { self.start.add(offset / WORD * WORD).cast().as_ref() }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.pages.is_none() {
            // SAFETY: allocated in `new`, with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
        }
    }
}
