//! Names what the checks find.

use crate::check::{Found, IN_FLIGHT, Kind, Stamp, key};
use crate::machine::Thread;
use crate::{Cause, Element, Space};

impl Found {
    #[cold]
    pub fn add_race(
        &mut self,
        thread: &Thread,
        space: Space,
        address: usize,
        old: Stamp,
        new: Stamp,
    ) {
        let cluster = thread.cluster;
        self.add(key(cluster.launch, space, address, [old, new]), || {
            let cause = name_race(thread, old, new)(cluster.launch.element(space, address));
            let writer_first = if old.kind().writes() { [old, new] } else { [new, old] };
            writer_first.into_iter().fold(cluster.finding(cause), |finding, stamp| {
                finding.with(cluster.witness(
                    stamp.kind().role(),
                    stamp.thread.into(),
                    Some(stamp.at),
                ))
            })
        });
    }

    #[cold]
    pub fn add_uninitialised(
        &mut self,
        thread: &Thread,
        space: Space,
        address: usize,
        read: Stamp,
    ) {
        let cluster = thread.cluster;
        // Two reads cannot race, so the key is no race's.
        let as_key = Stamp::new(Kind::Read, 0, 0, read.at);
        self.add(key(cluster.launch, space, address, [as_key; 2]), || {
            let witness = cluster.witness(read.kind().role(), thread.id, Some(read.at));
            cluster
                .finding(Cause::Uninitialised(cluster.launch.element(space, address)))
                .with(witness)
        });
    }
}

/// Which of two racing accesses ran first is chance, so the name of their race goes by other signs.
fn name_race(thread: &Thread, old: Stamp, new: Stamp) -> fn(Element) -> Cause {
    let is_copy = |stamp: Stamp| matches!(stamp.kind(), Kind::Copy | Kind::BulkCopy);
    let knows_its_start =
        old.thread == new.thread || thread.clock.borrow().covers(old.thread.into(), old.time);
    // A reader that has waited for a bulk copy, and not released it yet, wants the old data.
    let wants_new_data = |read: Stamp| read.kind().reads() && !read.was_holding();
    match (old.kind(), new.kind()) {
        (_, kind)
            if is_copy(old) && old.mbarrier == IN_FLIGHT && knows_its_start && kind.reads() =>
        {
            Cause::CopyNotAwaited
        }
        (Kind::BulkCopy, _) if wants_new_data(new) => Cause::CopyNotAwaited,
        (_, Kind::BulkCopy) if wants_new_data(old) && old.thread != new.thread => {
            Cause::CopyNotAwaited
        }
        (Kind::BulkCopy | Kind::Product, _) | (_, Kind::BulkCopy) => Cause::OverwrittenInUse,
        (Kind::Copy, _) if old.mbarrier == IN_FLIGHT && knows_its_start => Cause::OverwrittenInUse,
        _ => Cause::Race,
    }
}
