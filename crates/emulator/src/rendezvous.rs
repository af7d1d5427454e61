//! Instructions that a fixed set of threads must reach together.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use crate::check::{Clock, Gathering};
use crate::machine::{Awaited, Cluster, Thread};
use crate::{At, WARP_SIZE};

const WARPGROUP_SIZE: usize = 4 * WARP_SIZE;

/// Who must come.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Warp,
    Warpgroup,
    Block,
    Cluster,
}

#[derive(Default)]
pub struct Rendezvous {
    arrived: Cell<usize>,
    round: Cell<u64>,
    at: Cell<Option<At>>,
    gathering: RefCell<Gathering>,
    /// What the threads of the last barrier knew between them.
    gathered: RefCell<Clock>,
}

/// What one lane hands to the others: at most the operands of an `mma`.
pub type Offer = [u32; 6];

/// The rendezvous inside a block.
pub struct BlockRendezvous {
    block: Rendezvous,
    warpgroups: Vec<Rendezvous>,
    warps: Vec<Warp>,
}

#[derive(Default)]
struct Warp {
    rendezvous: Rendezvous,
    /// Two sets, used in turn: a fast lane may make its next offer before a slow one has read.
    offers: RefCell<[Vec<Offer>; 2]>,
}

impl BlockRendezvous {
    pub fn new(threads: usize) -> Self {
        Self {
            block: Rendezvous::default(),
            warpgroups: (0..threads)
                .step_by(WARPGROUP_SIZE)
                .map(|_| Rendezvous::default())
                .collect(),
            warps: (0..threads).step_by(WARP_SIZE).map(|_| Warp::default()).collect(),
        }
    }
}

impl Cluster<'_> {
    /// The threads that come to a rendezvous with thread `id`.
    pub fn members(&self, scope: Scope, id: usize) -> Range<usize> {
        let size = match scope {
            Scope::Warp => WARP_SIZE,
            Scope::Warpgroup => WARPGROUP_SIZE,
            Scope::Block => self.threads_per_block,
            Scope::Cluster => return 0..self.threads(),
        };
        let rank = id % self.threads_per_block;
        let first = rank / size * size;
        id - rank + first..id - rank + self.threads_per_block.min(first + size)
    }
}

impl Thread<'_> {
    /// Waits for the others. It does not order their accesses to memory, as a shuffle does not.
    pub fn rendezvous(&self, scope: Scope, at: At) {
        self.attend(scope, at, |_| ());
    }

    /// Waits for the others, and puts all that they have done before all that it will do.
    pub fn barrier(&self, scope: Scope, at: At) {
        let rendezvous = self.rendezvous_of(scope);
        self.release(&mut rendezvous.gathering.borrow_mut());
        self.attend(scope, at, |members| {
            self.check(|checker| {
                rendezvous.gathered.replace(rendezvous.gathering.borrow().clock());
                if members == self.cluster.threads() {
                    checker.settle();
                }
            });
        });
        self.acquire(&rendezvous.gathered.borrow());
    }

    /// Offers some words to the warp, waits for it, and hands every lane's offer to `read`.
    pub fn exchange<R>(&self, words: &[u32], at: At, read: impl FnOnce(&[Offer]) -> R) -> R {
        let warp = &self.block.rendezvous.warps[self.rank / WARP_SIZE];
        let set = (warp.rendezvous.round.get() % 2) as usize;
        {
            let offers = &mut warp.offers.borrow_mut()[set];
            offers.resize(self.cluster.members(Scope::Warp, self.id).len(), Offer::default());
            offers[self.lane()][..words.len()].copy_from_slice(words);
        }
        self.rendezvous(Scope::Warp, at);
        read(&warp.offers.borrow()[set])
    }

    fn rendezvous_of(&self, scope: Scope) -> &Rendezvous {
        let rendezvous = &self.block.rendezvous;
        match scope {
            Scope::Warp => &rendezvous.warps[self.rank / WARP_SIZE].rendezvous,
            Scope::Warpgroup => &rendezvous.warpgroups[self.rank / WARPGROUP_SIZE],
            Scope::Block => &rendezvous.block,
            Scope::Cluster => &self.cluster.rendezvous,
        }
    }

    /// The last thread to come calls `on_complete` with their number.
    fn attend(&self, scope: Scope, at: At, on_complete: impl FnOnce(usize)) {
        let rendezvous = self.rendezvous_of(scope);
        let round = rendezvous.round.get();
        self.cluster.note_progress();
        self.record(|recorder| recorder.wait_at_rendezvous(self));
        // A thread at another line than the others is not counted, so this round never ends.
        if rendezvous.at.get().is_none_or(|theirs| std::ptr::eq(theirs, at) || theirs == at) {
            rendezvous.at.set(Some(at));
            rendezvous.arrived.update(|count| count + 1);
        }
        if rendezvous.arrived.get() == self.cluster.members(scope, self.id).len() {
            on_complete(rendezvous.arrived.take());
            rendezvous.at.set(None);
            rendezvous.round.set(round + 1);
        }
        while rendezvous.round.get() == round {
            self.pause(Awaited::Rendezvous(scope), at);
        }
        self.rendezvous_passed.update(|count| count.wrapping_add(1));
    }
}
