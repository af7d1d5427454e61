//! The CPU threads that run a wave of clusters, and the watch that is kept on them.
//!
//! A loop that calls no instruction never gives the emulator a chance to stop it. Its CPU thread is
//! left behind, with nothing that it could still damage: it writes only to its own journal.

use std::panic::Location;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::fiber::Stack;
use crate::machine::Pause;
use crate::schedule::{self, Stop, Work};
use crate::{At, Cause, Finding, Launch, Settings, Witness, panics};

/// A cluster past its deadline names its own loop best, so it is given up on only once its threads
/// have not changed turns for this long.
const GRACE: Duration = Duration::from_secs(1);

/// A cluster that runs ahead of its turn on values of earlier ones may be looping on a stale value.
/// After this long it is run again, in order.
const PATIENCE: Duration = Duration::from_millis(250);

const LOOK_EVERY: Duration = Duration::from_millis(50);

thread_local! {
    static STACK: Option<Stack<Pause>> = Stack::new(Pause::Stop(Stop::RunAgain)).ok();
}

pub struct WorkerPool<'a> {
    pub workers: usize,
    launch: &'a Arc<Launch>,
    settings: &'a Settings,
    /// Made for each launch, so that what a kernel prints goes to the test that launched it.
    threads: Option<ThreadPool>,
}

struct Wave {
    launch: Arc<Launch>,
    settings: Settings,
    clusters: Vec<u64>,
    next: AtomicUsize,
    /// Work from this position on is of no use, because an earlier cluster has stopped.
    end: AtomicUsize,
    pulses: Vec<Pulse>,
}

/// What a worker is doing. It has a cache line of its own, as every instruction writes to it.
#[derive(Default)]
#[repr(align(128))]
pub struct Pulse {
    state: Mutex<State>,
    /// Whether its cluster has read an output that an earlier one might have written.
    has_inherited: AtomicBool,
    thread: AtomicUsize,
    at: AtomicPtr<Location<'static>>,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Between,
    Running {
        position: usize,
        since: Instant,
        last_overdue_round: Option<Instant>,
    },
    Done,
}

/// A worker's orders for one cluster.
pub struct Assignment<'a> {
    pub launch: &'a Launch,
    pub settings: &'a Settings,
    pub cluster: u64,
    /// Whether all earlier clusters have been applied to memory.
    pub is_next_in_order: bool,
    pub is_wanted: &'a dyn Fn() -> bool,
    pub pulse: &'a Pulse,
}

impl<'a> WorkerPool<'a> {
    pub fn new(launch: &'a Arc<Launch>, settings: &'a Settings, clusters: u64) -> Self {
        panics::install_hook();
        let workers = (rayon::current_num_threads() as u64).min(clusters).max(1) as usize;
        Self { workers, launch, settings, threads: None }
    }

    /// The work of `clusters`, up to the first that stopped or must be run again. `None` if no
    /// thread could be started.
    pub fn run(&mut self, clusters: Vec<u64>) -> Option<Vec<Work>> {
        let new_pool = || ThreadPoolBuilder::new().num_threads(self.workers).build().ok();
        let pool = self.threads.take().or_else(new_pool)?;
        let pulses = (0..self.workers.min(clusters.len())).map(|_| Pulse::default()).collect();
        let (launch, settings) = (self.launch.clone(), self.settings.clone());
        let (next, end) = (0.into(), clusters.len().into());
        let wave = Arc::new(Wave { launch, settings, clusters, next, end, pulses });

        let (sender, receiver) = mpsc::channel();
        for (worker, sender) in vec![sender; wave.pulses.len()].into_iter().enumerate() {
            let wave = wave.clone();
            pool.spawn(move || wave.work(&wave.pulses[worker], &sender));
        }
        let mut done: Vec<_> = wave.clusters.iter().map(|_| None).collect();
        loop {
            match receiver.recv_timeout(LOOK_EVERY) {
                Ok((position, work)) => done[position] = Some(work),
                Err(RecvTimeoutError::Disconnected) => break self.threads = Some(pool),
                Err(RecvTimeoutError::Timeout) if wave.give_up_on_the_stuck(&mut done) => {
                    break receiver.try_iter().for_each(|(at, work)| done[at] = Some(work));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Some(done.into_iter().take(wave.end.load(Relaxed)).map_while(|work| work).collect())
    }
}

impl Wave {
    fn work(&self, pulse: &Pulse, results: &Sender<(usize, Work)>) {
        loop {
            let position = self.next.fetch_add(1, Relaxed);
            let is_wanted = || position < self.end.load(Relaxed);
            if !is_wanted() {
                break;
            }
            pulse.has_inherited.store(false, Relaxed);
            *pulse.state() =
                State::Running { position, since: Instant::now(), last_overdue_round: None };
            let assignment = Assignment {
                launch: &self.launch,
                settings: &self.settings,
                cluster: self.clusters[position],
                is_next_in_order: position == 0,
                is_wanted: &is_wanted,
                pulse,
            };
            let work = STACK.with(|stack| schedule::run_cluster(&assignment, stack.as_ref()));
            *pulse.state() = State::Between;
            if work.stop.is_some() {
                self.end.fetch_min(position + 1, Relaxed);
            }
            // Nobody listens if this worker was given up on.
            let _ = results.send((position, work));
        }
        *pulse.state() = State::Done;
    }

    /// Stops waiting for clusters that may never end. Returns whether only such are left.
    fn give_up_on_the_stuck(&self, done: &mut [Option<Work>]) -> bool {
        let (mut stuck, mut busy) = (0, 0);
        for pulse in &self.pulses {
            // Held, so that the worker cannot move on to another cluster meanwhile.
            let state = pulse.state();
            let State::Running { position, since, last_overdue_round } = *state else {
                busy += usize::from(matches!(*state, State::Between));
                continue;
            };
            let is_silent = last_overdue_round.is_none_or(|round| round.elapsed() > GRACE);
            let missed = self
                .settings
                .deadline
                .filter(|&limit| is_silent && since.elapsed().saturating_sub(GRACE) > limit);
            if position > 0 && since.elapsed() > PATIENCE && pulse.has_inherited.load(Relaxed) {
                self.end.fetch_min(position, Relaxed);
            } else if let Some(deadline) = missed {
                self.end.fetch_min(position + 1, Relaxed);
                done[position].get_or_insert_with(|| self.stuck_work(position, pulse, deadline));
            }
            if position >= self.end.load(Relaxed) || done[position].is_some() {
                stuck += 1
            } else {
                busy += 1
            }
        }
        stuck > 0 && busy == 0
    }

    fn stuck_work(&self, position: usize, pulse: &Pulse, deadline: Duration) -> Work {
        let cluster = self.clusters[position];
        // SAFETY: it is null, or came from a `&'static Location`.
        let at = unsafe { pulse.at.load(Relaxed).as_ref() };
        let place = self.launch.place(cluster, pulse.thread.load(Relaxed));
        let finding = Finding::new(self.launch.kernel, Cause::EndlessLoop { deadline });
        let fault = finding.with(Witness::new("last seen", place, at));
        Work { cluster, stop: Some(Stop::Fault(Box::new(fault))), ..Work::default() }
    }
}

impl Pulse {
    /// Notes whose turn it is, and where it had got to.
    #[inline]
    pub fn resume(&self, thread: usize, at: Option<At>) {
        self.thread.store(thread, Relaxed);
        self.at.store(at.map_or(ptr::null(), ptr::from_ref).cast_mut(), Relaxed);
    }

    #[inline]
    pub fn reach(&self, at: At) {
        self.at.store(ptr::from_ref(at).cast_mut(), Relaxed);
    }

    #[inline]
    pub fn note_inheritance(&self) {
        self.has_inherited.store(true, Relaxed);
    }

    pub fn note_overdue_round(&self) {
        if let State::Running { last_overdue_round, .. } = &mut *self.state() {
            *last_overdue_round = Some(Instant::now());
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
