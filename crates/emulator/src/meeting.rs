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
pub struct Meeting {
    arrived: Cell<usize>,
    round: Cell<u64>,
    at: Cell<Option<At>>,
    gathering: RefCell<Gathering>,
    /// What the threads of the last barrier knew between them.
    gathered: RefCell<Clock>,
}

/// What one lane hands to the others: at most the operands of an `mma`.
pub type Offer = [u32; 6];

/// The meetings inside a block.
pub struct Meetings {
    block: Meeting,
    warpgroups: Vec<Meeting>,
    warps: Vec<Warp>,
}

#[derive(Default)]
struct Warp {
    meeting: Meeting,
    /// Two sets, used in turn: a fast lane may make its next offer before a slow one has read.
    offers: RefCell<[Vec<Offer>; 2]>,
}

impl Meetings {
    pub fn new(threads: usize) -> Self {
        Self {
            block: Meeting::default(),
            warpgroups: (0..threads).step_by(WARPGROUP_SIZE).map(|_| Meeting::default()).collect(),
            warps: (0..threads).step_by(WARP_SIZE).map(|_| Warp::default()).collect(),
        }
    }
}

impl Cluster<'_> {
    /// The threads that thread `id` meets.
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
    pub fn meet(&self, scope: Scope, at: At) {
        self.attend(scope, at, |_| ());
    }

    /// Waits for the others, and puts all that they have done before all that it will do.
    pub fn barrier(&self, scope: Scope, at: At) {
        let meeting = self.meeting(scope);
        self.release(&mut meeting.gathering.borrow_mut());
        self.attend(scope, at, |members| {
            self.check(|checker| {
                meeting.gathered.replace(meeting.gathering.borrow().clock());
                if members == self.cluster.threads() {
                    checker.settle();
                }
            });
        });
        self.acquire(&meeting.gathered.borrow());
    }

    /// Offers some words to the warp, waits for it, and hands every lane's offer to `read`.
    pub fn exchange<R>(&self, words: &[u32], at: At, read: impl FnOnce(&[Offer]) -> R) -> R {
        let warp = &self.block.meetings.warps[self.rank / WARP_SIZE];
        let set = (warp.meeting.round.get() % 2) as usize;
        {
            let offers = &mut warp.offers.borrow_mut()[set];
            offers.resize(self.cluster.members(Scope::Warp, self.id).len(), Offer::default());
            offers[self.lane()][..words.len()].copy_from_slice(words);
        }
        self.meet(Scope::Warp, at);
        read(&warp.offers.borrow()[set])
    }

    fn meeting(&self, scope: Scope) -> &Meeting {
        let meetings = &self.block.meetings;
        match scope {
            Scope::Warp => &meetings.warps[self.rank / WARP_SIZE].meeting,
            Scope::Warpgroup => &meetings.warpgroups[self.rank / WARPGROUP_SIZE],
            Scope::Block => &meetings.block,
            Scope::Cluster => &self.cluster.meeting,
        }
    }

    /// The last thread to come calls `on_complete` with their number.
    fn attend(&self, scope: Scope, at: At, on_complete: impl FnOnce(usize)) {
        let meeting = self.meeting(scope);
        let round = meeting.round.get();
        self.cluster.note_progress();
        self.record(|recorder| recorder.wait_at_meeting(self));
        // A thread at another line than the others is not counted, so this round never ends.
        if meeting.at.get().is_none_or(|theirs| std::ptr::eq(theirs, at) || theirs == at) {
            meeting.at.set(Some(at));
            meeting.arrived.update(|count| count + 1);
        }
        if meeting.arrived.get() == self.cluster.members(scope, self.id).len() {
            on_complete(meeting.arrived.take());
            meeting.at.set(None);
            meeting.round.set(round + 1);
        }
        while meeting.round.get() == round {
            self.pause(Awaited::Meeting(scope), at);
        }
        self.meetings_passed.update(|count| count.wrapping_add(1));
    }
}
