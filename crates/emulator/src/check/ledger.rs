//! Finds races between blocks. Only [fences](super::fences) order two blocks, so without them any two
//! accesses that conflict do race.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::found::{Found, common_bytes, first_byte, key};
use super::stamp::{Kind, Stamp};
use super::{Checker, WORDS};
use crate::journal::{Journal, Sector};
use crate::{Cause, Finding, Launch, SECTOR, Space, Witness};

/// What the clusters so far have done to each sector of the outputs.
#[derive(Default)]
pub struct Ledger {
    accounts: FxHashMap<usize, Box<Account>>,
    has_fences: bool,
}

/// With fences, a word remembers no more accesses than this. They are the latest.
const MOST_CLAIMS: usize = 256;

/// Its masks have a bit for each byte, as a [`Sector`]'s do.
#[derive(Default)]
struct Account {
    /// For each word, the first cluster that touched it in each way. With fences one cluster no longer
    /// stands for the others, so those are kept too.
    claims: [Claims; WORDS],
    written: u32,
    order_matters: u32,
    raced: u32,
}

type Claims = SmallVec<[(u64, Stamp); 1]>;

impl Ledger {
    /// Enters the accesses of `cluster`, and returns its races with the clusters before it.
    /// Their journals must have been applied, and not yet its own.
    pub fn enter(
        &mut self,
        launch: &Launch,
        cluster: u64,
        journal: &Journal,
        checker: &Checker,
    ) -> impl Iterator<Item = Finding> + use<> {
        let mut found = Found::default();
        let shadows = checker.global.chunks(WORDS).zip(&checker.raced);
        self.has_fences |= checker.has_fences;
        let of_a_series = if self.has_fences { usize::MAX } else { 1 };
        for (place, (sector, (words, raced_inside))) in
            journal.sectors.iter().zip(shadows).enumerate()
        {
            let account = self.accounts.entry(sector.address).or_default();
            account.enter_values(launch, sector);
            let Account { claims, raced, .. } = &mut **account;
            *raced |= raced_inside;
            for (nth, (word, claims)) in words.iter().zip(claims.iter_mut()).enumerate() {
                let displaced =
                    checker.displaced.get(&(place * WORDS + nth)).into_iter().flatten().copied();
                let stamps = || displaced.clone().chain(word.stamps(of_a_series));
                for new in stamps() {
                    let races = |&&(other, old): &&(u64, Stamp)| {
                        other != cluster
                            && old.bytes() & new.bytes() != 0
                            && old.kind().conflicts_with(new.kind())
                            && !checker.orders((other, old), new)
                    };
                    for &(other, old) in claims.iter().filter(races) {
                        *raced |= common_bytes(nth, old, new);
                        let address = sector.address + first_byte(nth, old, new);
                        found.add(key(launch, Space::Global, address, [old, new]), || {
                            race(launch, address, [(other, old), (cluster, new)])
                        });
                    }
                }
                for new in stamps() {
                    let way = |stamp: Stamp| (stamp.kind(), stamp.bytes());
                    if self.has_fences || claims.iter().all(|&(_, old)| way(old) != way(new)) {
                        claims.push((cluster, new));
                    }
                }
                claims.drain(..claims.len().saturating_sub(MOST_CLAIMS));
            }
        }
        found.into_findings()
    }

    /// Drops the races between stores to an output, if every byte of it that had a race got one
    /// value only and was never read. That is how threads raise a flag, and any order gives the same.
    pub fn excuse_agreeing_stores(&self, launch: &Launch, findings: &mut Vec<Finding>) {
        let harmed = self.accounts.iter().flat_map(|(&address, account)| {
            let bytes = account.raced & account.order_matters;
            let offsets = (0..SECTOR).take_while(move |nth| bytes >> nth != 0);
            offsets.filter(move |nth| bytes >> nth & 1 == 1).map(move |nth| address + nth)
        });
        let harmed: FxHashSet<_> =
            harmed.map(|at| launch.element(Space::Global, at).name).collect();
        findings.retain(|Finding { cause, witnesses, .. }| match cause {
            Cause::Race(element) | Cause::RaceBetweenBlocks(element) => {
                element.space == Space::Shared
                    || harmed.contains(element.name)
                    || witnesses.iter().any(|witness| witness.role != Kind::Write.role())
            }
            _ => true,
        });
    }
}

impl Account {
    fn enter_values(&mut self, launch: &Launch, sector: &Sector) {
        let rewritten = self.written & sector.written;
        if rewritten != 0 {
            self.order_matters |= rewritten & sector.changes(launch);
        }
        self.order_matters |= sector.order_matters;
        self.written |= sector.written;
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
