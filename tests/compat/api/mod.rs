//! A program written against 0f1e1b4's crates. It compiles there too, so it names nothing newer.
//!
//! What needs a GPU, a build script or a tensor core is in functions that are compiled, and never
//! called. Their types are spelt out, so that a changed signature does not slip through inference.
#![allow(deprecated)]

mod builder;
mod device;
mod findings;
mod instructions;
mod kernels;
mod learn;
mod library;
mod library_arrays;
mod library_errors;
mod library_gpu;
mod library_types;
mod runtime;
mod runtime_errors;
mod runtime_gpu;

use std::panic::{RefUnwindSafe, UnwindSafe};

use libtest_mimic::Trial;

/// Does not compile unless each of the types meets the bounds.
macro_rules! implement {
    ($($type:ty),+ : $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}
use implement;

/// The auto traits that a type loses unnoticed when it gains a private field.
trait Threadsafe: Send + Sync + Unpin {}
impl<T: Send + Sync + Unpin> Threadsafe for T {}

/// All the auto traits.
trait Auto: Threadsafe + UnwindSafe + RefUnwindSafe {}
impl<T: Threadsafe + UnwindSafe + RefUnwindSafe> Auto for T {}

pub fn all() -> Vec<Trial> {
    let trials = [
        builder::all(),
        device::all(),
        findings::all(),
        kernels::all(),
        learn::all(),
        library::all(),
        library_arrays::all(),
        library_errors::all(),
        library_gpu::all(),
        library_types::all(),
        runtime::all(),
        runtime_errors::all(),
    ];
    trials.into_iter().flatten().collect()
}
