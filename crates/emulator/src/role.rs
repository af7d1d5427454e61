//! What the emulator can see of an argument.

/// How a kernel reaches a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Through a read-only view.
    Input,
    /// Through a view that can be written.
    Output,
    /// Through a slice or `*const` pointer, unseen.
    UnseenInput,
    /// Through a `*mut` pointer, unseen.
    UnseenOutput,
}

impl Role {
    /// Whether its accesses go past the emulator.
    pub fn is_unseen(self) -> bool {
        matches!(self, Self::UnseenInput | Self::UnseenOutput)
    }
}
