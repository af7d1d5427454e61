//! How long work tells whoever is watching how far it has come.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

type Listener = dyn Fn(&'static str, u64, u64) + Send + Sync;

/// A listener for progress. The default ignores it.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Listener>>);

impl Progress {
    /// Calls `listener` with what is being done, the steps done and the steps in all. The calls
    /// come from many threads, so they may be a little out of order.
    pub fn new(listener: impl Fn(&'static str, u64, u64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    /// Tells the listener.
    pub fn report(&self, activity: &'static str, done: u64, total: u64) {
        if let Some(listener) = &self.0 {
            listener(activity, done, total);
        }
    }

    /// Starts an activity, and returns what to call after each of its steps.
    pub fn start(&self, activity: &'static str, steps: usize) -> impl Fn() + Sync {
        self.report(activity, 0, steps as u64);
        let done = AtomicU64::new(0);
        move || self.report(activity, done.fetch_add(1, Relaxed) + 1, steps as u64)
    }
}
