//! The copy of a buffer that a kernel's pointer really points to.

use std::ops::Range;
use std::sync::Arc;

use crate::{Argument, Memory, Role, Variable};

/// What the margins hold. No usual value is made of it.
const CANARY: u8 = 0xa5;
/// So much of each margin is looked at.
const MARGIN: usize = 4096;

impl Argument {
    /// A `variable` in memory of its own, which nothing has written. It ends as near to the guard
    /// behind it as its alignment allows.
    pub(crate) fn isolated(variable: Variable, align: usize, role: Role) -> Option<Self> {
        let padded = variable.bytes.checked_next_multiple_of(align)?;
        let memory = Memory::guarded(padded.checked_add(align)?, MARGIN)?;
        let end = if memory.pages().is_some() { memory.len() } else { memory.len() - MARGIN };
        let start = (memory.address() + end - padded) / align * align;
        let copy = Self {
            variable: Variable { start, ..variable },
            strides: None,
            memory: Arc::new(memory),
            role,
        };
        for margin in copy.margins() {
            // SAFETY: nobody else has it yet.
            unsafe { copy.memory.overwrite_range(margin, |bytes| bytes.fill(CANARY)) };
        }
        Some(copy)
    }

    /// The same bytes where an overrun does no harm, or `None` if the host has no room.
    pub fn isolated_copy(&self) -> Option<Self> {
        let align = 1 << self.variable.element_bytes.trailing_zeros().clamp(4, 8);
        let copy = Self::isolated(self.variable, align, self.role)?;
        // SAFETY: nobody else has it yet.
        unsafe { copy.overwrite(self.contents()) };
        Some(copy)
    }

    /// Its bytes.
    pub fn contents(&self) -> &[u8] {
        self.memory.range(self.offsets())
    }

    /// Replaces them.
    ///
    /// # Safety
    /// As for [`Memory::overwrite_range`].
    pub unsafe fn overwrite(&self, contents: &[u8]) {
        // SAFETY: the caller's promise.
        unsafe {
            self.memory.overwrite_range(self.offsets(), |bytes| bytes.copy_from_slice(contents))
        }
    }

    fn offsets(&self) -> Range<usize> {
        let first = self.memory.offset_of(self.variable.start);
        first..first + self.variable.bytes
    }

    fn margins(&self) -> [Range<usize>; 2] {
        let Range { start, end } = self.offsets();
        [start.saturating_sub(MARGIN)..start, end..self.memory.len().min(end + MARGIN)]
    }

    /// An address outside it that a kernel has touched.
    pub(crate) fn overrun(&self) -> Option<usize> {
        let changed = |margin: Range<usize>| {
            let bytes = self.memory.range(margin.clone());
            (*bytes != [CANARY; MARGIN][..bytes.len()])
                .then(|| bytes.iter().position(|&byte| byte != CANARY))?
                .map(|nth| self.memory.address() + margin.start + nth)
        };
        let margins = self.margins().into_iter().filter(|_| self.role == Role::UnseenOutput);
        margins
            .filter_map(changed)
            .chain(self.memory.pages().and_then(|pages| pages.stray()))
            .next()
    }
}
