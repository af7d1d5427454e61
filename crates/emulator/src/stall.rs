//! Says why no thread of a cluster can go on.

use crate::machine::Cluster;
use crate::pause::{Awaited, Scope, Wait};
use crate::{Cause, Finding, Space};

/// `waits` has every thread that has not ended, in order.
pub fn explain(cluster: &Cluster, waits: &[(usize, Wait)]) -> Finding {
    // A warp that is split holds up its block too, so the narrowest rendezvous is the cause.
    let of_lanes = || {
        waits.iter().find_map(|&(id, wait)| match wait.awaited {
            Awaited::Lanes(mask) => divergence(cluster, waits, (Scope::Warp, mask), id, wait),
            _ => None,
        })
    };
    let scopes = [Scope::Warp, Scope::Warpgroup, Scope::Block, Scope::Cluster];
    let of_scope = |scope| {
        let mut waiters =
            waits.iter().filter(|(_, wait)| wait.awaited == Awaited::Rendezvous(scope));
        waiters.find_map(|&(id, wait)| divergence(cluster, waits, (scope, u32::MAX), id, wait))
    };
    of_lanes()
        .or_else(|| scopes.into_iter().find_map(of_scope))
        .unwrap_or_else(|| deadlock(cluster, waits))
}

/// Looks for a thread that the rendezvous needs, but that has gone another way. One that waits at an
/// mbarrier might still have come.
fn divergence(
    cluster: &Cluster,
    waits: &[(usize, Wait)],
    (scope, mask): (Scope, u32),
    id: usize,
    wait: Wait,
) -> Option<Finding> {
    let wait_of = |id| waits.binary_search_by_key(&id, |(id, _)| *id).ok().map(|nth| waits[nth].1);
    let has_mask = matches!(wait.awaited, Awaited::Lanes(_));
    let members = cluster.members(scope, id);
    let (first, is_with_it) =
        (members.start, |other: Wait| other == wait || has_mask && other.awaited == wait.awaited);
    let members =
        members.filter(|&id| !has_mask || mask >> (id - first) & 1 == 1 && wait_of(id).is_some());
    let is_late = |other: Wait| matches!(other.awaited, Awaited::Mbarrier(_));
    let has_strayed =
        |&id: &usize| wait_of(id).is_none_or(|other| !is_with_it(other) && !is_late(other));
    let stray = members.clone().find(has_strayed)?;

    let arrived = members.clone().filter(|&id| wait_of(id).is_some_and(is_with_it)).count() as u32;
    let expected = members.count() as u32;
    let cause = match scope {
        Scope::Warp | Scope::Warpgroup => Cause::DivergentWarp { arrived, expected },
        Scope::Block | Scope::Cluster => Cause::DivergentBarrier { arrived, expected },
    };
    let finding = cluster.finding(cause).with(cluster.witness("waits", id, Some(wait.at)));
    Some(match wait_of(stray) {
        // One line, reached through two calls of a helper.
        Some(other) if other.at == wait.at => {
            [(id, wait), (stray, other)].iter().fold(finding, |finding, (id, wait)| {
                finding.with(cluster.witness("calls", *id, wait.branch.innermost))
            })
        }
        Some(other) => finding.with(cluster.witness("waits", stray, Some(other.at))),
        None => finding.with(cluster.witness("ended", stray, None)),
    })
}

/// Names one thread for each line at which threads wait.
fn deadlock(cluster: &Cluster, waits: &[(usize, Wait)]) -> Finding {
    let mut distinct: Vec<(usize, Wait)> = Vec::new();
    for &(id, wait) in waits {
        if distinct.iter().all(|(_, other)| other.at != wait.at) {
            distinct.push((id, wait));
        }
    }
    distinct.sort_by_key(|(_, wait)| !matches!(wait.awaited, Awaited::Mbarrier(_)));
    let Some(&(id, Wait { awaited: Awaited::Mbarrier(address), .. })) = distinct.first() else {
        unreachable!("a rendezvous that nobody has strayed from waits for a thread at an mbarrier")
    };
    let (arrivals_due, bytes_due) = cluster.block_of(id).mbarriers.due(address);
    let barrier = cluster.launch.element(Space::Shared, address as usize);
    let finding = cluster.finding(Cause::Deadlock { barrier, arrivals_due, bytes_due });
    let add = |finding: Finding, (id, wait): (usize, Wait)| {
        finding.with(cluster.witness("waits", id, Some(wait.at)))
    };
    distinct.into_iter().fold(finding, add)
}
