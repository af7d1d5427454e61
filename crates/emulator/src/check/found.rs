//! Keeps what the checks find, and counts its repeats.

use super::stamp::{Kind, Stamp, WORD};
use crate::{Finding, Launch, SECTOR, Space};

/// Findings, each under a key that is quick to compare: a racy kernel repeats itself endlessly.
#[derive(Default)]
pub struct Found(Vec<(Key, Finding)>);

/// The kind and line of both accesses, and the variable's address.
type Key = ([(Kind, usize); 2], usize);

impl Found {
    pub fn into_findings(self) -> impl Iterator<Item = Finding> {
        self.0.into_iter().map(|(_, finding)| finding)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, key: Key, finding: impl FnOnce() -> Finding) {
        match self.0.iter_mut().find(|(known, _)| *known == key) {
            Some((_, known)) => known.count += 1,
            None => self.0.push((key, finding())),
        }
    }
}

pub fn key(launch: &Launch, space: Space, address: usize, stamps: [Stamp; 2]) -> Key {
    let variable = launch.variable(space, address).map_or(0, |variable| variable.start);
    (stamps.map(|stamp| (stamp.kind(), std::ptr::from_ref(stamp.at).addr())), variable)
}

/// A bit for each byte of the sector of `word` that two accesses to it have in common.
pub fn common_bytes(word: usize, a: Stamp, b: Stamp) -> u32 {
    u32::from(a.bytes() & b.bytes()) << (word * WORD % SECTOR)
}

/// The first byte of `word` that two accesses have in common.
pub fn first_byte(word: usize, a: Stamp, b: Stamp) -> usize {
    word * WORD + (a.bytes() & b.bytes()).trailing_zeros() as usize
}
