//! The old names of renamed items.

use crate::hopper::wgmma::Accumulator;

impl<const LEN: usize> Accumulator<LEN> {
    /// Now [`registers`](Self::registers).
    #[deprecated = "use `registers`"]
    #[inline(always)]
    #[track_caller]
    pub fn sums(&self) -> &[f32; LEN] {
        self.registers()
    }
}
