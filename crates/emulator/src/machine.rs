//! The state that instructions act on: a cluster of blocks of warps of threads.

use std::cell::{Cell, RefCell};
use std::panic::Location;
use std::ptr;

use corosensei::Yielder;

use crate::instructions::mbarrier::Mbarriers;
use crate::instructions::wgmma::PendingProducts;
use crate::{Cause, Grid, coordinates, volume};

pub const WARP_SIZE: usize = 32;

/// Shared memory starts as this byte, so an f32 that nothing wrote reads as NaN.
const UNWRITTEN: u8 = 0xff;

pub struct Cluster {
    pub grid: Grid,
    pub blocks: Vec<Block>,
    pub barrier: Meeting,
    /// Counts everything that could end a wait. A round of turns that leaves it alone is a deadlock.
    pub progress: Cell<u64>,
}

pub struct Block {
    pub index: [u32; 3],
    pub shared: RefCell<Vec<u8>>,
    pub barrier: Meeting,
    pub warps: Vec<Warp>,
    pub mbarriers: Mbarriers,
}

pub struct Warp {
    meeting: Meeting,
    /// Two sets, used in turn: a fast lane may make its next offer before a slow one has read.
    offers: RefCell<[Vec<[u32; 4]>; 2]>,
}

pub struct Thread<'a> {
    pub cluster: &'a Cluster,
    pub block: &'a Block,
    pub index: [u32; 3],
    /// Its place in the block, counted with x changing fastest.
    pub rank: usize,
    pub products: PendingProducts,
    pub yielder: &'a Yielder<(), Pause>,
}

/// Why a thread handed control back to the scheduler.
pub struct Pause {
    /// The fault to report: at once if `is_fatal`, or else if nothing ever ends the wait.
    pub cause: Cause,
    pub is_fatal: bool,
    pub at: &'static Location<'static>,
}

/// An instruction that a fixed set of threads must reach together.
pub struct Meeting {
    expected: u32,
    arrived: Cell<u32>,
    round: Cell<u64>,
    site: Cell<Option<&'static Location<'static>>>,
}

thread_local! {
    static CURRENT: Cell<*const Thread<'static>> = const { Cell::new(ptr::null()) };
}

pub fn in_kernel() -> bool {
    !CURRENT.get().is_null()
}

pub fn leave_kernel() {
    CURRENT.set(ptr::null());
}

/// Calls `action` with the GPU thread that is running on this CPU thread.
#[inline]
pub fn with_thread<R>(action: impl FnOnce(&Thread) -> R) -> R {
    // SAFETY: the pointer is set by the thread that it points to, whenever that thread starts or
    // resumes, and the scheduler clears it as soon as it has control again.
    let thread = unsafe { CURRENT.get().as_ref() };
    action(thread.expect("kernel code was called directly; launch it on a `Device` instead"))
}

impl Cluster {
    pub fn new(grid: &Grid, nth: u64) -> Self {
        let (size, threads) = (u64::from(grid.cluster), volume(grid.threads) as u32);
        let warp = |first: u32| Warp {
            meeting: Meeting::new((threads - first).min(WARP_SIZE as u32)),
            offers: RefCell::default(),
        };
        let block = |rank| Block {
            index: coordinates(nth * size + rank, grid.blocks),
            shared: RefCell::new(vec![UNWRITTEN; grid.shared_bytes as usize]),
            barrier: Meeting::new(threads),
            warps: (0..threads).step_by(WARP_SIZE).map(warp).collect(),
            mbarriers: Mbarriers::default(),
        };
        Self {
            grid: *grid,
            blocks: (0..size).map(block).collect(),
            barrier: Meeting::new(threads * grid.cluster),
            progress: Cell::new(0),
        }
    }

    pub fn note_progress(&self) {
        self.progress.update(|count| count + 1);
    }
}

impl Meeting {
    fn new(expected: u32) -> Self {
        Self { expected, arrived: Cell::new(0), round: Cell::new(0), site: Cell::new(None) }
    }

    fn incomplete(&self) -> Cause {
        Cause::DivergentBarrier { arrived: self.arrived.get(), expected: self.expected }
    }
}

impl Thread<'_> {
    pub fn make_current(&self) {
        CURRENT.set(ptr::from_ref(self).cast());
    }

    pub fn lane(&self) -> usize {
        self.rank % WARP_SIZE
    }

    /// Lets the other threads run. `cause` is the fault if none of them gets any further.
    pub fn pause(&self, cause: Cause, at: &'static Location<'static>) {
        self.yielder.suspend(Pause { cause, is_fatal: false, at });
        self.make_current();
    }

    pub fn fail(&self, cause: Cause, at: &'static Location<'static>) -> ! {
        self.yielder.suspend(Pause { cause, is_fatal: true, at });
        unreachable!("the scheduler never resumes a thread that has failed")
    }

    /// Waits until all the threads of `meeting` have come to the source line `at`.
    pub fn meet(&self, meeting: &Meeting, at: &'static Location<'static>) {
        if let Some(other) = meeting.site.replace(Some(at)).filter(|other| *other != at) {
            // The others wait at another line, which this thread will therefore never reach.
            meeting.site.set(Some(other));
            loop {
                self.pause(Cause::Deadlock, at);
            }
        }
        let round = meeting.round.get();
        self.cluster.note_progress();
        meeting.arrived.update(|count| count + 1);
        if meeting.arrived.get() == meeting.expected {
            meeting.arrived.set(0);
            meeting.site.set(None);
            meeting.round.set(round + 1);
        }
        while meeting.round.get() == round {
            self.pause(meeting.incomplete(), at);
        }
    }

    pub fn meet_warp(&self, at: &'static Location<'static>) {
        self.meet(&self.block.warps[self.rank / WARP_SIZE].meeting, at);
    }

    /// Offers four words to the warp, waits for it, and hands every lane's offer to `read`.
    pub fn exchange<R>(
        &self,
        offer: [u32; 4],
        at: &'static Location<'static>,
        read: impl FnOnce(&[[u32; 4]]) -> R,
    ) -> R {
        let warp = &self.block.warps[self.rank / WARP_SIZE];
        let set = (warp.meeting.round.get() % 2) as usize;
        {
            let offers = &mut warp.offers.borrow_mut()[set];
            offers.resize(WARP_SIZE, [0; 4]);
            offers[self.lane()] = offer;
        }
        self.meet(&warp.meeting, at);
        read(&warp.offers.borrow()[set])
    }
}
