//! A block's shared memory goes when the block ends, so the end must come after every visit by
//! another block of the cluster, and not merely happen to.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Gathering;
use crate::At;

#[derive(Default)]
pub struct Visits {
    /// The time and the line of each visitor's last.
    pub last: RefCell<FxHashMap<usize, (u32, At)>>,
    /// What the threads that have ended knew between them.
    pub known_at_the_end: RefCell<Gathering>,
}
