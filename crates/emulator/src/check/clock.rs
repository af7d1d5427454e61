//! Vector clocks: which accesses synchronisation has put before which.
//!
//! A cluster has one logical time, which advances whenever a thread arrives at a barrier. An *agent*
//! is a thread, or the copy engine working for one mbarrier.

use std::sync::Arc;

/// For each agent, the time up to which its accesses are known to be over. The threads that leave a
/// barrier share one, so a barrier costs time in proportion to the threads, and not to their square.
#[derive(Clone, Default)]
pub struct Clock(Option<Arc<[u32]>>);

impl Clock {
    #[inline]
    pub fn covers(&self, agent: usize, time: u32) -> bool {
        self.times().get(agent).is_some_and(|&known| time <= known)
    }

    pub fn is_ahead_of(&self, other: &Self, agent: usize) -> bool {
        self.times().get(agent).is_some_and(|&time| time > 0 && !other.covers(agent, time))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(self.times(), other.times())
    }

    pub fn joined(&self, other: &Self) -> Self {
        let mut gathering = Gathering::default();
        gathering.merge(self);
        gathering.merge(other);
        gathering.clock()
    }

    #[inline]
    fn times(&self) -> &[u32] {
        self.0.as_deref().unwrap_or_default()
    }
}

/// What the agents that arrived at a barrier know between them.
#[derive(Default)]
pub struct Gathering {
    times: Vec<u32>,
    last_merged: Clock,
}

impl Gathering {
    pub fn merge(&mut self, clock: &Clock) {
        if !self.last_merged.is_same(clock) {
            self.grow(clock.times().len());
            let pairs = self.times.iter_mut().zip(clock.times());
            pairs.for_each(|(ours, &theirs)| *ours = theirs.max(*ours));
            self.last_merged = clock.clone();
        }
    }

    pub fn add(&mut self, agent: usize, time: u32) {
        self.grow(agent + 1);
        self.times[agent] = time;
    }

    pub fn clock(&self) -> Clock {
        Clock(Some(self.times.as_slice().into()))
    }

    fn grow(&mut self, len: usize) {
        self.times.resize(len.max(self.times.len()), 0);
    }
}
