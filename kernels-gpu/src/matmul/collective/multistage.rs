//! A pipeline of `cp.async` copies, in which every thread both fetches and multiplies.

use core::ops::Range;

use warpsmith_device::ampere::copy;
use warpsmith_device::prelude::*;

use super::tile_loader::Team;

/// The steps that shared memory holds at a time.
pub const STAGES: usize = 3;
/// The same, where the tensor cores make a step short.
pub const DEEP_STAGES: usize = 4;

/// Takes a team through `terms`, a `step` at a time. `fetch(k, stage, is_inside)` starts the copies of
/// a step, and `multiply(stage)` is called once they have landed.
///
/// A branch would keep ptxas from overlapping the copies with the loads around them. So the last steps
/// that are fetched lie beyond the terms, and are never used. And the steps within the first `inside`
/// k, whose copies need no bounds checks, have a loop of their own.
#[inline(always)]
pub fn pipeline(
    team: Team,
    (terms, step): (Range<usize>, usize),
    inside: usize,
    mut fetch: impl FnMut(usize, usize, bool),
    mut multiply: impl FnMut(usize),
) {
    for stage in 0..STAGES - 1 {
        fetch(terms.start + stage * step, stage, false);
        copy::commit();
    }
    let (mut k, mut stage) = (terms.start, 0);
    macro_rules! run {
        ($end:expr, $is_inside:literal) => {
            while k < $end {
                copy::wait::<{ STAGES - 2 }>();
                team.sync(); // All copies to this stage have landed, and the one before is free.
                let free = if stage == 0 { STAGES - 1 } else { stage - 1 };
                fetch(k + (STAGES - 1) * step, free, $is_inside);
                copy::commit();
                multiply(stage);
                (k, stage) = (k + step, if stage == STAGES - 1 { 0 } else { stage + 1 });
            }
        };
    }
    run!(terms.end.min(inside.saturating_sub(STAGES * step - 1)), true);
    run!(terms.end, false);
    copy::wait::<0>();
}

/// The same in [`DEEP_STAGES`], with a second pipeline from shared memory to the registers. `load(stage, half)` reads the
/// *fragments* of half a step, and those of the next half are loaded while `multiply` works on them.
///
/// So the team meets in the middle of a step, and each warp leaves the barrier with work in hand.
#[inline(always)]
pub fn pipeline_to_registers<Fragments>(
    (terms, step): (Range<usize>, usize),
    mut fetch: impl FnMut(usize, usize),
    load: impl Fn(usize, usize) -> Fragments,
    mut multiply: impl FnMut(Fragments),
) {
    for stage in 0..DEEP_STAGES {
        fetch(terms.start + stage * step, stage);
        copy::commit();
    }
    copy::wait::<{ DEEP_STAGES - 2 }>();
    thread::sync_threads(); // The first stages have landed.
    let (mut stage, mut first_half) = (0, load(0, 0));
    for k in grid::steps(terms.start, terms.end, step) {
        let (second_half, next) =
            (load(stage, 1), if stage == DEEP_STAGES - 1 { 0 } else { stage + 1 });
        multiply(first_half);
        copy::wait::<{ DEEP_STAGES - 2 }>();
        thread::sync_threads(); // All copies to the next stage have landed, and this one is free.
        first_half = load(next, 0);
        fetch(k + DEEP_STAGES * step, stage);
        copy::commit();
        multiply(second_half);
        stage = next;
    }
    copy::wait::<0>();
}
