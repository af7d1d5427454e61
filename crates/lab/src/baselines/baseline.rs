//! What all baselines have in common.

use crate::error::Result;
use crate::operands::Operands;

/// Work in our queue. That of a product is on our buffers.
pub trait Baseline: Send {
    fn name(&self) -> &'static str;

    /// Queues one call.
    fn queue(&mut self, operands: &mut Operands) -> Result<()>;
}
