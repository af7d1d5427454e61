//! Runs the threads of one cluster in turns, until all have ended or none can go on.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe, Location};

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};

use crate::machine::{self, Block, Cluster, Pause, Thread};
use crate::{Cause, Fault, Grid, SourceLine, coordinates, panics, volume};

/// Room for unoptimised code and `println!`. Only the pages that a thread touches take memory.
const STACK_BYTES: usize = 256 << 10;

thread_local! {
    /// A thread that ends leaves its stack to the next, so a kernel with no barrier needs only one.
    static SPARE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

pub fn run_cluster(grid: &Grid, nth: u64, kernel: &dyn Fn()) -> Result<(), Fault> {
    let cluster = Cluster::new(grid, nth);
    let mut waiting = Vec::new();
    for block in &cluster.blocks {
        for rank in 0..volume(grid.threads) {
            waiting.extend(Task::new(&cluster, block, rank, kernel)?.take_turn()?);
        }
    }
    let mut next_round = Vec::with_capacity(waiting.len());
    while !waiting.is_empty() {
        let progress = cluster.progress.get();
        for (task, _) in waiting.drain(..) {
            match task.take_turn()? {
                Some(paused) => next_round.push(paused),
                None => cluster.note_progress(),
            }
        }
        std::mem::swap(&mut waiting, &mut next_round);
        if cluster.progress.get() == progress {
            // A barrier that some threads missed explains the other waits, so it comes first.
            let first = waiting.iter().min_by_key(|(_, pause)| pause.cause == Cause::Deadlock);
            return first.map_or(Ok(()), |(task, pause)| Err(task.fault_at(pause)));
        }
    }
    Ok(())
}

/// One GPU thread. Dropping it unwinds its stack.
struct Task<'a> {
    coroutine: Coroutine<(), Pause, ()>,
    block: &'a Block,
    index: [u32; 3],
}

impl<'a> Task<'a> {
    fn new(
        cluster: &'a Cluster,
        block: &'a Block,
        rank: u64,
        kernel: &'a dyn Fn(),
    ) -> Result<Self, Fault> {
        let index = coordinates(rank, cluster.grid.threads);
        let spare = SPARE_STACKS.with_borrow_mut(Vec::pop);
        let Ok(stack) = spare.map_or_else(|| DefaultStack::new(STACK_BYTES), Ok) else {
            let at = Location::caller().into();
            return Err(Fault { cause: Cause::NoStack, block: block.index, thread: index, at });
        };
        let body = move |yielder: &_, ()| {
            let (rank, products) = (rank as usize, Default::default());
            let thread = Thread { cluster, block, index, rank, products, yielder };
            thread.make_current();
            kernel();
        };
        // SAFETY: the closure borrows for `'a`, and so does the task that owns the coroutine.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stack, body) };
        Ok(Self { coroutine, block, index })
    }

    /// Runs the thread until it ends or has to wait.
    fn take_turn(mut self) -> Result<Option<(Self, Pause)>, Fault> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.coroutine.resume(())));
        machine::leave_kernel();
        match outcome {
            Ok(CoroutineResult::Return(())) => {
                SPARE_STACKS.with_borrow_mut(|stacks| stacks.push(self.coroutine.into_stack()));
                Ok(None)
            }
            Ok(CoroutineResult::Yield(pause)) if pause.is_fatal => Err(self.fault_at(&pause)),
            Ok(CoroutineResult::Yield(pause)) => Ok(Some((self, pause))),
            Err(_) => {
                let (cause, at) = panics::take_caught();
                Err(self.fault(cause, at))
            }
        }
    }

    fn fault_at(&self, pause: &Pause) -> Fault {
        self.fault(pause.cause.clone(), pause.at.into())
    }

    fn fault(&self, cause: Cause, at: SourceLine) -> Fault {
        Fault { cause, block: self.block.index, thread: self.index, at }
    }
}
