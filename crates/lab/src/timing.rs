//! Times a kernel and its baselines in turns, so that all meet the same clocks and the same heat.

use std::time::{Duration, Instant};

use warpsmith_base::Progress;
use warpsmith_runtime::{Device, Timing};

use crate::error::Result;

/// How long to go on.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// So many rounds, however long they take.
    pub least_rounds: usize,
    /// No more, however short they are.
    pub most_rounds: usize,
    /// Beyond the least, no round starts after this much time.
    pub budget: Duration,
}

impl Effort {
    /// That of every published figure.
    pub const FULL: Self =
        Self { least_rounds: 3, most_rounds: 61, budget: Duration::from_millis(200) };
    /// Enough to rank many contenders.
    pub const SHORT: Self = Self { most_rounds: 9, ..Self::FULL };
}

/// The times of several calls.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    /// The middle one.
    pub median: Duration,
    /// From the lower quartile to the upper, as a share of the median.
    pub spread: f64,
    /// How many there were.
    pub calls: usize,
}

impl Times {
    /// There must be at least one.
    pub fn of(mut times: Vec<Duration>) -> Self {
        times.sort();
        let calls = times.len();
        let [lower, median, upper] = [1, 2, 3].map(|quarters| times[calls * quarters / 4]);
        let spread = if median.is_zero() { 0.0 } else { (upper - lower).div_duration_f64(median) };
        Self { median, spread, calls }
    }
}

/// The times of so many contenders, the nth of which `queue` calls. `before_each` is queued ahead
/// of every call, and not timed.
///
/// Each must have run once already: first calls load code.
pub fn in_turns(
    device: &Device,
    (count, mut queue): (usize, impl FnMut(usize) -> Result<()>),
    effort: Effort,
    mut before_each: impl FnMut() -> Result<()>,
    progress: &Progress,
) -> Result<Vec<Times>> {
    let Effort { least_rounds, most_rounds, budget } = effort;
    let (start, step) = (Instant::now(), progress.start("timing", most_rounds));
    let mut rounds: Vec<Vec<Timing>> = Vec::new();
    while rounds.len() < least_rounds || (rounds.len() < most_rounds && start.elapsed() < budget) {
        let call = |nth| before_each().and_then(|()| device.time(|| queue(nth)));
        let round = (0..count).map(call).collect::<Result<_>>()?;
        // Waiting for the round before leaves this one in the queue, so the GPU never idles.
        if let Some(before) = rounds.last().and_then(|round| round.last()) {
            before.wait()?;
        }
        rounds.push(round);
        step();
    }
    let times = |nth: usize| rounds.iter().map(|round| round[nth].wait()).collect::<Result<_, _>>();
    (0..count).map(|nth| Ok(Times::of(times(nth)?))).collect()
}

/// The time of `work` by the host's clock.
pub fn on_host(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}
