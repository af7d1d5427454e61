//! A pipeline of `cp.async` copies, in which every thread both fetches and multiplies.

use core::ops::Range;

use warpsmith_device::ampere::copy;
use warpsmith_device::prelude::*;

use super::tile_loader::Team;

/// The steps that shared memory holds at a time.
pub const STAGES: usize = 3;

/// Takes a team through `terms`, a `step` at a time. `fetch(k, stage)` starts the copies of a step,
/// and `multiply(stage)` is called once they have landed.
///
/// The last steps that are fetched lie beyond the terms, and are never used. That saves a branch,
/// which would keep ptxas from overlapping the copies with the loads around them. For the same
/// reason [`simt`](super::simt) has a loop for each width of copy.
#[inline(always)]
pub fn pipeline(
    team: Team,
    (terms, step): (Range<usize>, usize),
    mut fetch: impl FnMut(usize, usize),
    mut multiply: impl FnMut(usize),
) {
    for stage in 0..STAGES - 1 {
        fetch(terms.start + stage * step, stage);
        copy::commit();
    }
    let mut stage = 0;
    for k in grid::steps(terms.start, terms.end, step) {
        copy::wait::<{ STAGES - 2 }>();
        team.sync(); // All copies to this stage have landed, and the one before is free.
        fetch(k + (STAGES - 1) * step, if stage == 0 { STAGES - 1 } else { stage - 1 });
        copy::commit();
        multiply(stage);
        stage = if stage == STAGES - 1 { 0 } else { stage + 1 };
    }
    copy::wait::<0>();
}
