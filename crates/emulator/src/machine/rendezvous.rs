//! Who has come to an instruction that a fixed set of threads must reach together.

use std::cell::{Cell, RefCell};

use crate::check::{Clock, Gathering};
use crate::{At, WARP_SIZE, WARPGROUP_SIZE};

#[derive(Default)]
pub struct Rendezvous {
    pub arrived: Cell<usize>,
    pub round: Cell<u64>,
    pub at: Cell<Option<At>>,
    pub gathering: RefCell<Gathering>,
    /// What the threads of the last barrier knew between them.
    pub gathered: RefCell<Clock>,
}

/// What one lane hands to the others: at most the operands of an `mma`.
pub type Offer = [u32; 6];

/// The rendezvous inside a block.
pub struct BlockRendezvous {
    pub block: Rendezvous,
    pub warpgroups: Vec<Rendezvous>,
    pub warps: Vec<Warp>,
}

#[derive(Default)]
pub struct Warp {
    pub rendezvous: Rendezvous,
    /// Two sets, used in turn: a fast lane may make its next offer before a slow one has read.
    pub offers: RefCell<[Vec<Offer>; 2]>,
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
