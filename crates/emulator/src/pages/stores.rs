//! What protected pages can tell of their use.

/// The stores to some pages since they were last protected.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Stores {
    None,
    Plain,
    /// The first was one of `core`'s atomics, which look like races to us, or else we cannot tell.
    MaybeAtomic,
}
