//! Memory between guards, in which a stray access is noted and does no harm.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod other;
mod stores;

#[cfg(target_os = "linux")]
pub use linux::{Pages, catch_faults};
#[cfg(not(target_os = "linux"))]
pub use other::{Pages, catch_faults};
pub use stores::Stores;
