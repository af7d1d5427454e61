//! Vector clocks: which accesses synchronisation has put before which.
//!
//! A cluster has one logical time, which advances whenever a thread arrives at a barrier. An *agent*
//! is a thread, or the copy engine working for one mbarrier.

use std::sync::Arc;

use super::fences::{Fenced, Horizon, Times};

/// For each agent, the time up to which its accesses are known to be over. The threads that leave a
/// barrier share one, so a barrier costs time in proportion to the threads, and not to their square.
#[derive(Clone, Default)]
pub struct Clock {
    times: Option<Times>,
    /// Few kernels have fences.
    fenced: Option<Arc<Fenced>>,
}

impl Clock {
    pub fn of(times: Times) -> Self {
        Self { times: Some(times), fenced: None }
    }

    pub fn with(self, fenced: Fenced) -> Self {
        Self { fenced: Some(fenced.into()), ..self }
    }

    pub fn fenced(&self) -> Fenced {
        self.fenced.as_deref().cloned().unwrap_or_default()
    }

    /// What it knows of other clusters, if anything.
    #[inline]
    pub fn acquired(&self) -> Option<&Horizon> {
        Some(&self.fenced.as_ref()?.acquired).filter(|horizon| !horizon.is_empty())
    }

    pub fn shared_times(&self) -> Times {
        self.times.clone().unwrap_or_default()
    }

    #[inline]
    pub fn covers(&self, agent: usize, time: u32) -> bool {
        self.times().get(agent).is_some_and(|&known| time <= known)
    }

    pub fn is_ahead_of(&self, other: &Self, agent: usize) -> bool {
        self.times().get(agent).is_some_and(|&time| time > 0 && !other.covers(agent, time))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(self.times(), other.times())
            && self.fenced.as_ref().map(Arc::as_ptr) == other.fenced.as_ref().map(Arc::as_ptr)
    }

    pub fn joined(&self, other: &Self) -> Self {
        let mut gathering = Gathering::default();
        gathering.merge(self);
        gathering.merge(other);
        gathering.clock()
    }

    #[inline]
    fn times(&self) -> &[u32] {
        self.times.as_deref().unwrap_or_default()
    }
}

/// What the agents that arrived at a barrier know between them.
#[derive(Default)]
pub struct Gathering {
    times: Vec<u32>,
    fenced: Option<Fenced>,
    last_merged: Clock,
}

impl Gathering {
    pub fn merge(&mut self, clock: &Clock) {
        if !self.last_merged.is_same(clock) {
            self.grow(clock.times().len());
            let pairs = self.times.iter_mut().zip(clock.times());
            pairs.for_each(|(ours, &theirs)| *ours = theirs.max(*ours));
            if let Some(fenced) = &clock.fenced {
                self.fenced.get_or_insert_default().join(fenced);
            }
            self.last_merged = clock.clone();
        }
    }

    pub fn add(&mut self, agent: usize, time: u32) {
        self.grow(agent + 1);
        self.times[agent] = time;
    }

    pub fn clock(&self) -> Clock {
        Clock {
            times: Some(self.times.as_slice().into()),
            fenced: self.fenced.clone().map(Arc::new),
        }
    }

    fn grow(&mut self, len: usize) {
        self.times.resize(len.max(self.times.len()), 0);
    }
}
