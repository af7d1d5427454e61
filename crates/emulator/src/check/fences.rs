//! What fences and atomics put in order.
//!
//! ```text
//! one thread:   write   fence   atomic on a flag
//!                                      |
//! another:                      atomic on that flag   fence   read
//! ```
//!
//! The first fence *releases* all that its thread has done and knows, and the atomic leaves that with
//! the flag. The other atomic picks it up, and the second fence *acquires* it. A barrier may lie between
//! any two steps of a side, as when one thread raises the flag for its block.

use std::collections::BTreeMap;
use std::sync::Arc;

/// For each agent of a cluster, the time up to which its accesses are known to be over.
pub type Times = Arc<[u32]>;

/// Whose times they are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// A cluster's, for all to know.
    Cluster(u64),
    /// The same, for that cluster alone. A fence of a block releases no more.
    Nearby(u64),
}

/// How far the accesses of some clusters are known to be over. Copies share their memory.
#[derive(Clone, Default)]
pub struct Horizon(Option<Arc<BTreeMap<Source, Times>>>);

impl Horizon {
    pub fn of(source: Source, times: Times) -> Self {
        Self(Some(Arc::new([(source, times)].into())))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    pub fn times(&self, source: Source) -> Option<&Times> {
        self.0.as_ref()?.get(&source)
    }

    pub fn covers(&self, cluster: u64, agent: usize, time: u32) -> bool {
        self.times(Source::Cluster(cluster)).and_then(|times| times.get(agent)) >= Some(&time)
    }

    pub fn join(&mut self, other: &Self) {
        if self.is_empty() || self.is_same(other) {
            return self.clone_from(other);
        }
        let (Some(ours), Some(theirs)) = (&mut self.0, &other.0) else { return };
        for (&source, times) in theirs.iter() {
            let later = match ours.get(&source) {
                Some(known) if Arc::ptr_eq(known, times) => continue,
                Some(known) => {
                    let at = |times: &Times, agent: usize| times.get(agent).copied().unwrap_or(0);
                    let agents = 0..known.len().max(times.len());
                    agents.map(|agent| at(known, agent).max(at(times, agent))).collect()
                }
                None => times.clone(),
            };
            if ours.get(&source) != Some(&later) {
                Arc::make_mut(ours).insert(source, later);
            }
        }
    }
}

/// A thread's part in all that.
#[derive(Clone, Default)]
pub struct Fenced {
    /// What its atomics leave with a flag.
    pub released: Horizon,
    /// What they have picked up.
    pub pending: Horizon,
    /// What its fences have acquired.
    pub acquired: Horizon,
}

impl Fenced {
    pub fn join(&mut self, other: &Self) {
        self.released.join(&other.released);
        self.pending.join(&other.pending);
        self.acquired.join(&other.acquired);
    }
}
