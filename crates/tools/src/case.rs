//! What the commands run.

use std::error::Error;

use warpsmith_runtime::Device;

/// What a case gives. A wrong result is an error too, such as `Err("the sums differ".into())`.
pub type Outcome = Result<(), Box<dyn Error>>;

/// A name, and a function that launches kernels on a device, with inputs of some length, and checks the result.
pub type Case = (&'static str, fn(&Device, usize) -> Outcome);
