//! What one cluster has done to the outputs.
//!
//! A running block never changes global memory. It works on copies of the sectors that it touches,
//! which [`blocks`](crate::blocks) stores later, in block order.

use rustc_hash::FxHashMap;

use crate::{Argument, Launch, Memory, SECTOR};

#[derive(Default)]
pub struct Journal {
    places: FxHashMap<usize, usize>,
    pub sectors: Vec<Sector>,
}

pub struct Sector {
    pub address: usize,
    bytes: [u8; SECTOR],
    /// A bit for each byte that the cluster wrote.
    pub written: u32,
    /// A bit for each byte that it read before writing it, and so took from earlier blocks.
    pub inherited: u32,
    /// A bit for each byte that it read at any time, or wrote with two different values.
    pub order_matters: u32,
}

impl Journal {
    /// The copy of the sector that holds `address`, and its place in the journal.
    #[inline]
    pub fn sector(&mut self, argument: &Argument, address: usize) -> (usize, &mut Sector) {
        let address = address / SECTOR * SECTOR;
        let place = *self.places.entry(address).or_insert_with(|| {
            let mut bytes = [0; SECTOR];
            argument.read(address, &mut bytes);
            self.sectors.push(Sector {
                address,
                bytes,
                written: 0,
                inherited: 0,
                order_matters: 0,
            });
            self.sectors.len() - 1
        });
        (place, &mut self.sectors[place])
    }

    /// The first address that applying it would leave otherwise than applying the `other`.
    pub fn first_other_store(&self, other: &Self) -> Option<usize> {
        let differences = |ours: &Self, theirs: &Self| {
            let first = |sector: &Sector| {
                let twin = theirs.places.get(&sector.address).map(|&place| &theirs.sectors[place]);
                let unlike = twin.map_or(u32::MAX, |twin| {
                    !twin.written | differing(&twin.bytes, 0, &sector.bytes)
                });
                let bytes = sector.written & unlike;
                (bytes != 0).then(|| sector.address + bytes.trailing_zeros() as usize)
            };
            ours.sectors.iter().filter_map(first).min()
        };
        differences(self, other).into_iter().chain(differences(other, self)).min()
    }

    pub fn apply(&self, launch: &Launch) {
        for sector in self.sectors.iter().filter(|sector| sector.written != 0) {
            if let Some((memory, offset)) = sector.home(launch) {
                memory.write_sector(offset, &sector.bytes, sector.written);
            }
        }
    }
}

impl Sector {
    #[inline]
    pub fn read(&mut self, address: usize, into: &mut [u8]) {
        self.inherited |= mask(address, into.len()) & !self.written;
        self.order_matters |= mask(address, into.len());
        into.copy_from_slice(&self.bytes[address % SECTOR..][..into.len()]);
    }

    #[inline]
    pub fn write(&mut self, address: usize, from: &[u8]) {
        if self.written & mask(address, from.len()) != 0 {
            self.order_matters |= self.written & differing(&self.bytes, address % SECTOR, from);
        }
        self.written |= mask(address, from.len());
        self.bytes[address % SECTOR..][..from.len()].copy_from_slice(from);
    }

    /// A byte that has changed in memory itself.
    pub fn note_unseen_store(&mut self, address: usize) {
        self.order_matters |= mask(address, 1);
    }

    /// A bit for each byte of memory that applying it would change.
    pub fn changes(&self, launch: &Launch) -> u32 {
        let mut old = self.bytes;
        if let Some((memory, offset)) = self.home(launch) {
            memory.read(offset, &mut old);
        }
        self.written & differing(&old, 0, &self.bytes)
    }

    /// The memory that it is a copy of, and its offset there. A sector can start before the
    /// argument that wrote to it, but not before its memory.
    fn home<'a>(&self, launch: &'a Launch) -> Option<(&'a Memory, usize)> {
        let memories = launch.arguments.iter().map(|argument| &*argument.memory);
        let mut places = memories.map(|memory| (memory, memory.offset_of(self.address)));
        places.find(|(memory, offset)| *offset < memory.len())
    }
}

/// A bit for each byte of `old` that would change if `new` were stored at `offset`.
fn differing(old: &[u8; SECTOR], offset: usize, new: &[u8]) -> u32 {
    (offset..).zip(new).fold(0, |bits, (nth, &byte)| bits | u32::from(old[nth] != byte) << nth)
}

/// An access is at most 16 bytes long, and aligned, so it stays inside one sector.
#[inline]
fn mask(address: usize, len: usize) -> u32 {
    ((1 << len) - 1) << (address % SECTOR)
}
