//! Items that have a successor.

use crate::Memory;

impl Memory {
    /// Its contents.
    #[deprecated = "use `range`"]
    pub fn bytes(&self) -> &[u8] {
        self.range(0..self.len())
    }

    /// Has `write` replace all its contents.
    ///
    /// # Safety
    /// Nothing else may use the bytes meanwhile.
    #[deprecated = "use `overwrite_range`"]
    pub unsafe fn overwrite(&self, write: impl FnOnce(&mut [u8])) {
        // SAFETY: the caller's promise.
        unsafe { self.overwrite_range(0..self.len(), write) }
    }

    /// The offset of the first byte that nothing wrote, and the number of such bytes.
    #[deprecated = "use `unwritten_in`"]
    pub fn unwritten(&self) -> Option<(usize, usize)> {
        let mut offsets = self.unwritten_in(0..self.len());
        offsets.next().map(|first| (first, 1 + offsets.count()))
    }
}
