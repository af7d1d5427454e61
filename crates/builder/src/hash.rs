//! A hash of texts that is the same on any machine.

use sha2::{Digest, Sha256};

#[derive(Clone, Default)]
pub struct Hash(Sha256);

impl Hash {
    /// Ignores carriage returns, which git may add on Windows.
    pub fn with(mut self, text: impl AsRef<str>) -> Self {
        text.as_ref().split('\r').for_each(|piece| self.0.update(piece));
        self.0.update([0]);
        self
    }

    pub fn hex(self) -> String {
        self.0.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Enough to tell names apart.
    pub fn short(self) -> String {
        self.hex()[..16].to_owned()
    }
}
