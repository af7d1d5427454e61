//! The record of one access, and of a series of like ones.

use crate::At;

pub const WORD: usize = 4;
pub const WHOLE_WORD: u8 = (1 << WORD) - 1;

/// The mbarrier of an asynchronous access that has not been waited for. No clock covers it.
pub const IN_FLIGHT: u8 = u8::MAX;

/// Any further mbarriers of a cluster share the last number.
pub const MOST_MBARRIERS: u8 = IN_FLIGHT - 1;

/// Marks an access by a thread that held a stage.
const HOLDING: u8 = 1 << 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Read,
    Write,
    /// A read and a write in one indivisible step.
    Atomic,
    AtomicRead,
    AtomicWrite,
    /// The write of a thread's own asynchronous copy.
    Copy,
    /// The write of the copy engine.
    BulkCopy,
    /// The read of an asynchronous product.
    Product,
}

impl Kind {
    #[inline]
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Atomic | Self::AtomicWrite | Self::Copy | Self::BulkCopy)
    }

    #[inline]
    pub fn reads(self) -> bool {
        !matches!(self, Self::Write | Self::AtomicWrite | Self::Copy | Self::BulkCopy)
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        matches!(self, Self::Atomic | Self::AtomicRead | Self::AtomicWrite)
    }

    #[inline]
    pub fn conflicts_with(self, other: Self) -> bool {
        (self.writes() || other.writes()) && !(self.is_atomic() && other.is_atomic())
    }

    pub fn role(self) -> &'static str {
        match self {
            Self::Read | Self::AtomicRead => "read",
            Self::Write => "write",
            Self::Atomic | Self::AtomicWrite => "atomic",
            Self::Copy | Self::BulkCopy => "copy",
            Self::Product => "product",
        }
    }
}

/// One access to one word.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub at: At,
    pub time: u32,
    pub thread: u16,
    /// Zero, [`IN_FLIGHT`], or the number of the mbarrier that a copy has landed on.
    pub mbarrier: u8,
    /// [`HOLDING`], the kind, and a bit for each byte of the word. Packed, a stamp has 16 bytes.
    pub kind_and_bytes: u8,
}

impl Stamp {
    #[inline]
    pub fn new(kind: Kind, thread: usize, time: u32, at: At) -> Self {
        let is_asynchronous = matches!(kind, Kind::Copy | Kind::BulkCopy | Kind::Product);
        let mbarrier = if is_asynchronous { IN_FLIGHT } else { 0 };
        Self { at, time, thread: thread as u16, mbarrier, kind_and_bytes: (kind as u8) << WORD }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        use Kind::*;
        [Read, Write, Atomic, AtomicRead, AtomicWrite, Copy, BulkCopy, Product]
            [self.kind_and_bytes as usize >> WORD & 7]
    }

    #[inline]
    pub fn holding(self, holds_a_stage: bool) -> Self {
        Self { kind_and_bytes: self.kind_and_bytes | (u8::from(holds_a_stage) * HOLDING), ..self }
    }

    pub fn was_holding(self) -> bool {
        self.kind_and_bytes & HOLDING != 0
    }

    #[inline]
    pub fn bytes(self) -> u8 {
        self.kind_and_bytes & WHOLE_WORD
    }

    #[inline]
    pub fn with_bytes(self, bytes: u8) -> Self {
        Self { kind_and_bytes: self.kind_and_bytes & !WHOLE_WORD | bytes, ..self }
    }
}

/// The same access by several threads: `stamp`'s, and then one every `stride`. When a block reads a
/// tile, all that a word has to remember is one of these.
#[derive(Clone, Copy)]
pub struct Series {
    pub stamp: Stamp,
    pub stride: u16,
    pub last: u16,
}

impl Series {
    #[inline]
    pub fn of(stamp: Stamp) -> Self {
        Self { stamp, stride: 0, last: stamp.thread }
    }

    pub fn stamps(self) -> impl Iterator<Item = Stamp> {
        let threads = (self.stamp.thread..=self.last).step_by(self.stride.max(1).into());
        threads.map(move |thread| Stamp { thread, ..self.stamp })
    }

    /// Takes `new` in, if it continues the series. It may share the series' time only if its thread
    /// has met no barrier `since` then.
    #[inline(always)]
    pub fn extend(&mut self, new: Stamp, since: u32) -> bool {
        let Self { stamp, stride, last } = self;
        let is_alike = std::ptr::eq(stamp.at, new.at) && stamp.kind_and_bytes == new.kind_and_bytes;
        // Each access in flight ends at a time of its own.
        let may_share = stamp.time > since && (new.mbarrier != IN_FLIGHT || new.thread == *last);
        let next = next_stride(*last, *stride, new.thread).filter(|_| is_alike && may_share);
        next.inspect(|&next| (*stride, *last) = (next, new.thread)).is_some()
    }
}

/// The stride of a series once `thread` has joined it, if it can. A series of one has stride 0.
#[inline(always)]
pub fn next_stride(last: u16, stride: u16, thread: u16) -> Option<u16> {
    match thread.checked_sub(last)? {
        step if step == stride || stride == 0 => Some(step),
        step => (step == 0).then_some(stride),
    }
}
