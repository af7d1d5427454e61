//! The state of the barriers in shared memory.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::check::{Clock, Gathering};

/// A block's barriers, by address.
#[derive(Default)]
pub struct Mbarriers(pub RefCell<FxHashMap<u32, Mbarrier>>);

#[derive(Default)]
pub struct Mbarrier {
    /// Its number in the cluster, from 1.
    pub number: u8,
    pub arrivals: u32,
    pub arrivals_due: u32,
    /// Negative while a copy from another block has come before its announcement.
    pub bytes_due: i64,
    pub parity: u32,
    pub copies: Vec<BulkCopy>,
    pub gathering: Gathering,
    /// What those who arrived knew, up to the end of the last phase.
    pub gathered: Clock,
    /// A waiter's clock before and after. The threads of a warp tend to bring the same one.
    pub last_join: Option<(Clock, Clock)>,
}

#[derive(Clone)]
pub struct BulkCopy {
    pub starter: usize,
    pub to: Range<usize>,
    pub bytes: Vec<u8>,
}

impl Mbarriers {
    /// The arrivals and the bytes that a barrier still waits for.
    pub fn due(&self, barrier: u32) -> (u32, i64) {
        self.0.borrow().get(&barrier).map_or((0, 0), |state| (state.arrivals_due, state.bytes_due))
    }
}

impl Mbarrier {
    pub fn end_phase_if_done(&mut self) {
        if self.arrivals_due == 0 && self.bytes_due == 0 {
            (self.arrivals_due, self.parity) = (self.arrivals, self.parity ^ 1);
            (self.gathered, self.last_join) = (self.gathering.clock(), None);
        }
    }
}
