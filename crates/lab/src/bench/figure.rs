//! What was measured of one kernel, and which that was.

use warpsmith_ops::Breakdown;
use warpsmith_ops::catalog::Kernel;

use crate::measure::Measurement;

/// A kernel and its measurement.
#[derive(Clone, Debug)]
pub struct Figure {
    /// The kernel that ran.
    pub kernel: &'static Kernel,
    /// How right and how fast it was.
    pub measurement: Measurement,
    /// What computed it, for a case of the library.
    pub breakdown: Option<Box<Breakdown>>,
}
