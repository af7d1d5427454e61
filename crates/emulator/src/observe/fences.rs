//! Shows a thread's fences and atomics to the [`Checker`](crate::check::Checker).

use std::sync::PoisonError;

use crate::Space;
use crate::check::{Clock, Gathering, Horizon, Kind, Source};
use crate::machine::Thread;

impl Thread<'_> {
    /// A fence of the whole device, or only of its block.
    pub fn fence(&self, is_device_wide: bool) {
        let (cluster, mut gathering) = (self.cluster.nth, Gathering::default());
        self.release(&mut gathering);
        self.check(|checker| {
            checker.has_fences = true;
            let mut fenced = self.clock.borrow().fenced();
            if let Some(times) = fenced.pending.times(Source::Nearby(cluster)) {
                gathering.merge(&Clock::of(times.clone()));
            }
            let clock = gathering.clock();
            fenced.released.join(&Horizon::of(Source::Nearby(cluster), clock.shared_times()));
            if is_device_wide {
                fenced.acquired.join(&fenced.pending);
                fenced.released.join(&fenced.acquired);
                fenced.released.join(&Horizon::of(Source::Cluster(cluster), clock.shared_times()));
            }
            self.clock.replace(clock.with(fenced));
        });
    }

    /// Trades with the flag that an atomic of this `kind` has just worked on.
    pub fn pass_flag(&self, kind: Kind, space: Space, address: usize) {
        self.check(|_| {
            let mut flags = self.cluster.flags.lock().unwrap_or_else(PoisonError::into_inner);
            let block = (space == Space::Shared).then_some((self.cluster.nth, self.block.rank));
            let mut fenced = self.clock.borrow().fenced();
            if let Some(left) = flags.get(&(block, address)).filter(|_| kind.reads()) {
                fenced.pending.join(left);
                self.clock.replace_with(|clock| clock.clone().with(fenced.clone()));
            }
            if kind.writes() && !fenced.released.is_empty() {
                flags.entry((block, address)).or_default().join(&fenced.released);
            }
        });
    }
}
