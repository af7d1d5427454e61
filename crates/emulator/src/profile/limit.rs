//! What limits a kernel: the unit that its counts would keep busy for the longest.

use std::fmt;

use super::{Entry, Operation, Profile};
use crate::WARP_SIZE;

/// What an SM of an H100 does in a cycle. Its memory pipe makes one pass.
const MEMORY_BYTES: f64 = 13.0;
const FMA_FLOPS: f64 = 256.0;
const TENSOR_CORE_FLOPS: f64 = 4096.0;

/// Atomics on one address take turns in the L2 cache, while some tens of SMs wait.
const CYCLES_PER_COLLISION: f64 = 32.0;

/// A launch that is done in fewer cycles than this, on one SM, is all overhead.
const LAUNCH_CYCLES: f64 = 200.0;

/// The limit of a kernel. It prints as a sentence, with what to do about it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Limit<'a> {
    /// It does next to nothing.
    Launch,
    /// The card's memory bus.
    Bandwidth,
    /// Requests that use little of the sectors they move. These are the worst.
    Uncoalesced(&'a Entry),
    /// Atomics on one address of global memory. These collide most.
    Contention(&'a Entry),
    /// Lanes that collide in shared memory. These do most.
    BankConflicts(&'a Entry),
    /// Requests that few lanes take part in. These are the most.
    IdleLanes(&'a Entry),
    /// The number of requests to global memory.
    GlobalRequests,
    /// The number of requests to shared memory.
    SharedRequests,
    /// The f32 units.
    Arithmetic,
    /// The tensor cores.
    TensorCores,
}

impl Profile {
    /// An estimate from the counts alone, for a launch that fills the card. It knows no latency.
    pub fn limit(&self) -> Limit<'_> {
        let flops = |of| self.total(|operation| operation == of).flops as f64;
        let contention = self.entries.iter().max_by_key(|entry| collisions(entry));
        let contention = contention.map(|entry| {
            (collisions(entry) as f64 * CYCLES_PER_COLLISION, Limit::Contention(entry))
        });
        let units = [
            (LAUNCH_CYCLES, Limit::Launch),
            (self.footprint() as f64 / MEMORY_BYTES, self.limit_of_memory_bus()),
            (flops(Operation::Fma) / FMA_FLOPS, Limit::Arithmetic),
            (flops(Operation::TensorCore) / TENSOR_CORE_FLOPS, Limit::TensorCores),
            (self.total(|_| true).passes as f64, self.limit_of_memory_pipe()),
        ];
        units
            .into_iter()
            .chain(contention)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(Limit::Launch, |unit| unit.1)
    }

    fn limit_of_memory_bus(&self) -> Limit<'_> {
        let is_wasteful = self.footprint() > 2 * self.sum_up_to_sizes(|counts| counts.bytes_used);
        self.most_uncoalesced().filter(|_| is_wasteful).unwrap_or(Limit::Bandwidth)
    }

    fn most_uncoalesced(&self) -> Option<Limit<'_>> {
        let waste = |entry: &&Entry| entry.counts.bytes_moved - entry.counts.bytes_used;
        self.entries.iter().max_by_key(waste).map(Limit::Uncoalesced)
    }

    fn limit_of_memory_pipe(&self) -> Limit<'_> {
        let (global, shared) = (self.total(Operation::is_global), self.total(Operation::is_shared));
        let worst = |waste: fn(&Entry) -> u64| self.entries.iter().max_by_key(|entry| waste(entry));
        let (all, is_global) = (self.total(|_| true), global.passes >= shared.passes);
        let waste = if is_global
            && global.bytes_moved > 2 * global.bytes_used
            && global.passes > 2 * global.requests
        {
            self.most_uncoalesced()
        } else if !is_global && 3 * shared.bank_conflicts > shared.passes {
            worst(|entry| entry.counts.bank_conflicts).map(Limit::BankConflicts)
        } else if 2 * all.lanes < WARP_SIZE as u64 * all.requests {
            worst(|entry| WARP_SIZE as u64 * entry.counts.requests - entry.counts.lanes)
                .map(Limit::IdleLanes)
        } else {
            None
        };
        waste.unwrap_or(if is_global { Limit::GlobalRequests } else { Limit::SharedRequests })
    }
}

/// The lanes of global atomics whose address another lane of their request has too.
fn collisions(entry: &Entry) -> u64 {
    let request = entry.sample.as_ref().filter(|_| entry.operation == Operation::GlobalAtomic);
    request.map_or(0, |request| entry.counts.lanes - entry.counts.bytes_used / request.width as u64)
}

impl fmt::Display for Limit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let subject = |entry: &Entry| {
            let name = entry.variable.map_or("memory", |variable| variable.name);
            format!("the {} of `{name}` at {}", entry.operation.name(), entry.at.short())
        };
        let each = |count: u64, entry: &Entry| count as f64 / entry.counts.requests.max(1) as f64;
        match *self {
            Self::Launch => write!(f, "The launch itself limits it, as it has next to no work."),
            Self::Bandwidth => write!(
                f,
                "Memory bandwidth limits it, unless it does much arithmetic that is not `fma`, \
                 so only moving fewer bytes would help."
            ),
            Self::Uncoalesced(entry) => write!(
                f,
                "Uncoalesced access limits it: {} touches {:.1} sectors a request and uses \
                 {:.0}% of them, so give neighbouring threads neighbouring addresses.",
                subject(entry),
                each(entry.counts.sectors, entry),
                100.0 * entry.counts.bytes_used as f64 / entry.counts.bytes_moved.max(1) as f64,
            ),
            Self::Contention(entry) => write!(
                f,
                "Contention limits it: the lanes of {} queue for one address, so combine their \
                 values within the block first.",
                subject(entry),
            ),
            Self::BankConflicts(entry) => write!(
                f,
                "Bank conflicts limit it: {} takes {:.1} passes a request, so pad the rows or \
                 change the stride.",
                subject(entry),
                each(entry.counts.passes, entry),
            ),
            Self::IdleLanes(entry) => write!(
                f,
                "Idle lanes limit it: {} has {:.1} of 32 lanes active, so give the work to \
                 neighbouring threads.",
                subject(entry),
                each(entry.counts.lanes, entry),
            ),
            Self::GlobalRequests => write!(
                f,
                "The number of global requests limits it: it fetches the same values again and \
                 again, so keep them in shared memory or registers."
            ),
            Self::SharedRequests => write!(
                f,
                "The number of shared-memory requests limits it, so use each value that a thread \
                 reads for more arithmetic, or read wider."
            ),
            Self::Arithmetic => {
                write!(f, "Arithmetic limits it: only the tensor cores can do more.")
            }
            Self::TensorCores => {
                write!(f, "The tensor cores limit it, and nothing on the card is faster.")
            }
        }
    }
}
