//! Finds races between blocks. Nothing orders two blocks, so any two accesses that conflict do race.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::found::{Found, first_byte, key};
use super::stamp::Stamp;
use super::{Checker, WORDS};
use crate::journal::Journal;
use crate::{Cause, Finding, Launch, Space, Witness};

/// For each word of the outputs, the first cluster that touched it in each way.
#[derive(Default)]
pub struct Ledger(FxHashMap<usize, Box<[Claims; WORDS]>>);

type Claims = SmallVec<[(u64, Stamp); 1]>;

impl Ledger {
    /// Enters the accesses of `cluster`, and returns its races with the clusters before it.
    pub fn enter(
        &mut self,
        launch: &Launch,
        cluster: u64,
        journal: &Journal,
        checker: &Checker,
    ) -> impl Iterator<Item = Finding> + use<> {
        let mut found = Found::default();
        for (sector, words) in journal.sectors.iter().zip(checker.global.chunks(WORDS)) {
            let claims = self.0.entry(sector.address).or_default();
            for (nth, (word, claims)) in words.iter().zip(claims.iter_mut()).enumerate() {
                for new in word.stamps() {
                    let races = |&&(other, old): &&(u64, Stamp)| {
                        other != cluster
                            && old.bytes() & new.bytes() != 0
                            && old.kind().conflicts_with(new.kind())
                    };
                    for &(other, old) in claims.iter().filter(races) {
                        let address = sector.address + first_byte(nth, old, new);
                        found.add(key(launch, Space::Global, address, [old, new]), || {
                            race(launch, address, [(other, old), (cluster, new)])
                        });
                    }
                    let way = |stamp: Stamp| (stamp.kind(), stamp.bytes());
                    if claims.iter().all(|&(_, old)| way(old) != way(new)) {
                        claims.push((cluster, new));
                    }
                }
            }
        }
        found.into_findings()
    }
}

fn race(launch: &Launch, address: usize, mut accesses: [(u64, Stamp); 2]) -> Finding {
    accesses.sort_by_key(|(_, stamp)| !stamp.kind().writes());
    let cause = Cause::RaceBetweenBlocks(launch.element(Space::Global, address));
    accesses.into_iter().fold(Finding::new(launch.kernel, cause), |finding, (cluster, stamp)| {
        let place = launch.place(cluster, stamp.thread.into());
        finding.with(Witness::new(stamp.kind().role(), place, Some(stamp.at)))
    })
}
