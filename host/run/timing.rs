//! Times a job and its peers in turns, so that all meet the same clocks and the same heat.

use std::time::{Duration, Instant};

use warpsmith_runtime::{Device, Timing};

use crate::job::Job;
use crate::peers::Peer;
use crate::{Progress, Result};

const MOST_ROUNDS: usize = 21;

/// No round starts after this much time.
const BUDGET: Duration = Duration::from_millis(700);

pub struct Times {
    /// The job's median, then each peer's.
    pub medians: Vec<Duration>,
    pub rounds: usize,
}

/// The peers must have run once already, and so must the job: first calls load code.
pub fn in_turns(
    device: &Device,
    job: &mut Job,
    peers: &[Box<dyn Peer>],
    progress: &Progress,
) -> Result<Times> {
    let (start, launch, step) =
        (Instant::now(), job.launch(), progress.start("timing", MOST_ROUNDS));
    let mut rounds: Vec<Vec<Timing>> = Vec::new();
    while rounds.is_empty() || (rounds.len() < MOST_ROUNDS && start.elapsed() < BUDGET) {
        let mut round = vec![device.time(|| job.queue())?];
        for peer in peers {
            round.push(device.time(|| peer.queue(&mut job.operands, launch))?);
        }
        // Waiting for the round before leaves this one in the queue, so the GPU never idles.
        if let Some(before) = rounds.last().and_then(|round| round.last()) {
            before.wait()?;
        }
        rounds.push(round);
        step();
    }
    let median = |nth: usize| {
        let mut times =
            rounds.iter().map(|round| round[nth].wait()).collect::<Result<Vec<_>, _>>()?;
        times.sort();
        Ok(times[times.len() / 2])
    };
    Ok(Times {
        medians: (0..=peers.len()).map(median).collect::<Result<_>>()?,
        rounds: rounds.len(),
    })
}

/// The time of `work` by the host's clock.
pub fn on_host(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}
