//! Who has come to an instruction that a fixed set of threads must reach together.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::check::{Clock, Gathering};
use crate::pause::Branch;
use crate::{At, WARP_SIZE, WARPGROUP_SIZE};

#[derive(Default)]
pub struct Rendezvous {
    pub arrived: Cell<usize>,
    pub round: Cell<u64>,
    pub at: Cell<Option<(At, Branch)>>,
    pub gathering: RefCell<Gathering>,
    /// What the threads of the last barrier knew between them.
    pub gathered: RefCell<Clock>,
}

/// What one lane hands to the others: at most the operands of an `mma`.
pub type Offer = [u32; 6];

/// The rendezvous inside a block.
pub struct BlockRendezvous {
    pub block: Rendezvous,
    /// For even and odd rounds of its barrier: the last that had a vote, and the count.
    pub votes: [Cell<(u64, u32)>; 2],
    pub warpgroups: Vec<Rendezvous>,
    pub warps: Vec<Warp>,
}

#[derive(Default)]
pub struct Warp {
    pub rendezvous: Rendezvous,
    /// Two sets, used in turn: a fast lane may make its next offer before a slow one has read.
    pub offers: RefCell<[Vec<Offer>; 2]>,
    /// For each lane, once any has given a mask.
    pub attendances: RefCell<Vec<Attendance>>,
    /// A bit for each lane that has ended.
    pub ended: Cell<u32>,
}

/// Where a lane is, as to the instructions that have a mask.
#[derive(Clone, Default)]
pub enum Attendance {
    #[default]
    Away,
    Waits {
        mask: u32,
        offer: u32,
        clock: Clock,
    },
    Met(Rc<Meeting>),
}

/// What the lanes of a mask brought to such an instruction.
pub struct Meeting {
    pub offers: [Option<u32>; WARP_SIZE],
    pub clock: Clock,
}

impl Warp {
    pub fn meet_if_all_came(&self, mask: u32) {
        let mut attendances = self.attendances.borrow_mut();
        let (lanes, live) = (attendances.len(), mask & !self.ended.get());
        let awaited = || (0..lanes).filter(move |lane| live >> lane & 1 == 1);
        let (mut offers, mut gathering) = ([None; WARP_SIZE], Gathering::default());
        for lane in awaited() {
            match &attendances[lane] {
                Attendance::Waits { mask: its, offer, clock } if *its == mask => {
                    offers[lane] = Some(*offer);
                    gathering.merge(clock);
                }
                _ => return,
            }
        }
        let meeting = Rc::new(Meeting { offers, clock: gathering.clock() });
        awaited().for_each(|lane| attendances[lane] = Attendance::Met(meeting.clone()));
    }
}

impl BlockRendezvous {
    pub fn new(threads: usize) -> Self {
        Self {
            block: Rendezvous::default(),
            votes: Default::default(),
            warpgroups: (0..threads)
                .step_by(WARPGROUP_SIZE)
                .map(|_| Rendezvous::default())
                .collect(),
            warps: (0..threads).step_by(WARP_SIZE).map(|_| Warp::default()).collect(),
        }
    }
}
