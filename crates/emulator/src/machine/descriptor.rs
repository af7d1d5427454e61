//! Where `wgmma` finds an operand in shared memory: 16 values of each *line*, which is a row of A
//! or a column of B.

use std::array;
use std::ops::Range;

/// Eight values, which always lie together.
const CHUNK: usize = 16;
const VALUE_BYTES: usize = 2;

/// The hardware's 64 bits, and what the instruction says of them.
#[derive(Clone, Copy)]
pub struct Descriptor(pub u64, pub Order);

/// Which values are neighbours in memory.
#[derive(Clone, Copy)]
pub enum Order {
    /// Those of one line. The manual calls it K-major.
    ByLine,
    /// Those of one k: MN-major.
    ByK,
}

impl Descriptor {
    /// The values of a line, in pairs.
    pub fn line(self, shared: &[u8], line: usize) -> [u32; 8] {
        let mut values = [0; 2 * CHUNK];
        match self.1 {
            Order::ByLine => self.gather::<CHUNK>(shared, line, &mut values),
            Order::ByK => self.gather::<VALUE_BYTES>(shared, line, &mut values),
        }
        array::from_fn(|pair| u32::from_le_bytes(values.as_chunks().0[pair]))
    }

    fn gather<const PIECE: usize>(self, shared: &[u8], line: usize, values: &mut [u8]) {
        for (nth, into) in values.as_chunks_mut::<PIECE>().0.iter_mut().enumerate() {
            into.copy_from_slice(&shared[self.address(line, nth * PIECE / VALUE_BYTES)..][..PIECE]);
        }
    }

    /// The bytes of some lines. Both ends of the range are multiples of 8.
    pub fn chunks(self, lines: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        (2 * lines.start..2 * lines.end).map(move |nth| {
            let start = match self.1 {
                Order::ByLine => self.address(nth / 2, nth % 2 * 8),
                Order::ByK => self.address(nth / 16 * 8, nth % 16),
            };
            start..start + CHUNK
        })
    }

    fn address(self, line: usize, k: usize) -> usize {
        let field = |shift: u32| (self.0 >> shift & 0x3fff) as usize * CHUNK;
        let (start, leading, stride) = (field(0), field(16), field(32));
        let span = [CHUNK, 128, 64, 32][(self.0 >> 62) as usize];
        // Memory holds groups of 8 rows of `span` bytes. `across` runs along those rows.
        let (down, across) = match self.1 {
            Order::ByLine => (line, k * VALUE_BYTES),
            Order::ByK => (k, line * VALUE_BYTES),
        };
        let (per_group, per_span) = match (self.1, span) {
            (Order::ByK, CHUNK) => (leading, stride),
            _ => (stride, leading),
        };
        let group = start + down / 8 * per_group + (across >> span.ilog2()) * per_span;
        swizzle(group + down % 8 * span + (across & (span - 1)), span)
    }
}

/// Where a swizzle over `span` bytes puts `address`: its chunk's place within the span is XORed
/// with the number of its 128-byte line.
pub fn swizzle(address: usize, span: usize) -> usize {
    let chunks = (span / CHUNK).max(1);
    address ^ (((address / 128) & (chunks - 1)) * CHUNK)
}
