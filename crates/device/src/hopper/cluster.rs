//! Clusters: blocks that run at the same time on neighbouring SMs, and can reach each other's
//! shared memory. `#[kernel(cluster = N)]` asks for them.

use crate::target;

/// Waits until every thread of the cluster is here.
///
/// # Safety
/// Every thread of the cluster must call it, equally often.
#[inline(always)]
#[track_caller]
pub unsafe fn sync() {
    // SAFETY: the caller's promise.
    unsafe { target::sync_cluster() }
}
