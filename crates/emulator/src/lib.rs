//! Runs GPU kernels on the CPU, finds their bugs, and counts their memory traffic.
//!
//! Each GPU thread is a coroutine that runs until it has to wait for another. The threads of a
//! block take turns on one CPU thread, always in the same order. Blocks run in parallel, yet give
//! the result of running one after another.
//!
//! `warpsmith-device` turns a kernel's instructions into calls to this crate, and
//! `warpsmith-runtime` launches on it. Programs use those two, and not this.

mod blocks;
mod check;
mod deprecated;
mod fiber;
mod finding;
#[doc(hidden)]
pub mod instructions;
mod journal;
mod launch;
mod machine;
mod memory;
mod panics;
pub mod profile;
mod rendezvous;
mod schedule;
mod stall;
mod strides;
mod worker_pool;

pub use blocks::{Outcome, run};
pub use finding::{Cause, Finding, SourceLine, Witness, fold};
pub use launch::{Argument, Element, Launch, Role, Settings, Space, Variable};
pub use memory::Memory;
pub use strides::Strides;

/// The place in a kernel's source that an instruction was called from.
type At = &'static std::panic::Location<'static>;

const WARP_SIZE: usize = 32;

/// Global memory moves in pieces of this many bytes.
const SECTOR: usize = 32;
