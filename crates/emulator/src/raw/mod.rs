//! Memory that a kernel reaches through slices and raw pointers, and so with no instruction of ours.
//!
//! Its accesses cannot be seen one by one. But each buffer is lent as a copy, in [`pages`] of its own,
//! and what has become of those is looked at whenever a thread gives up its turn:
//!
//! | bug | shows as |
//! |---|---|
//! | an overrun | a fault in the guards around the pages, or a change in the margins inside them |
//! | two stores that race | bytes that two threads [changed](watch), with nothing to order them |
//! | a read and a store that race | another result when the threads take their turns [backwards](reversal) |

mod copy;
#[cfg_attr(not(target_os = "linux"), path = "no_pages.rs")]
mod pages;
pub mod reversal;
mod shared;
mod watch;

pub use pages::Pages;
pub use shared::RawShared;
pub use watch::Watch;

/// The stores to some pages since they were last protected.
#[derive(Clone, Copy, PartialEq)]
pub enum Stores {
    None,
    Plain,
    /// The first was one of `core`'s atomics, which look like races to us, or else we cannot tell.
    MaybeAtomic,
}
