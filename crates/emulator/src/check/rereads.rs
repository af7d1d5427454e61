//! The short way for nearly all reads of a tile in shared memory.
//!
//! Once a word has been read in full and found quiet, all that further reads add is that their
//! series of threads grows. So the end of that series and the word's value are kept here, in 16
//! bytes, and are handed back to the word's shadow before anything else looks at it.

use std::cell::Cell;

use super::shadow::Word;
use super::stamp::{WORD, next_stride};
use crate::At;

/// For each word of a block's shared memory. It is empty unless checks are on.
#[derive(Default)]
pub struct Rereads(Vec<Cell<Reread>>);

#[derive(Clone, Copy, Default)]
pub struct Reread {
    site: u32,
    /// When the series began. Zero, which is before every barrier, if there is none.
    time: u32,
    last: u16,
    stride: u16,
    value: [u8; WORD],
}

impl Rereads {
    pub fn new(bytes: usize) -> Self {
        Self(vec![Cell::default(); bytes.div_ceil(WORD)])
    }

    /// The word at `address`, if `thread`, which has met no barrier `since` then, continues its series.
    #[inline(always)]
    pub fn read(&self, address: usize, thread: u16, since: u32, at: At) -> Option<[u8; WORD]> {
        let entry = self.0.get(address / WORD).filter(|_| address.is_multiple_of(WORD))?;
        let reread = entry.get();
        if reread.site != site(at) || reread.time <= since {
            return None;
        }
        entry.set(Reread {
            last: thread,
            stride: next_stride(reread.last, reread.stride, thread)?,
            ..reread
        });
        Some(reread.value)
    }

    /// Takes over the series that word number `nth` has just had a read added to.
    pub fn open(&self, nth: usize, word: &Word, settled: u32, value: [u8; WORD]) {
        if let Some(series) = word.quiet_series(settled) {
            let (site, time) = (site(series.stamp.at), series.stamp.time);
            self.0[nth].set(Reread { site, time, last: series.last, stride: series.stride, value });
        }
    }

    #[inline]
    pub fn close(&self, nth: usize, word: &mut Word) {
        let Reread { time, last, stride, .. } = self.0[nth].take();
        if time != 0 {
            word.end_series(last, stride);
        }
    }
}

/// A program's statics lie within 4 GB of each other.
#[inline(always)]
fn site(at: At) -> u32 {
    std::ptr::from_ref(at).addr() as u32
}
