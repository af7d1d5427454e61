//! Parts of the tuned kernels that are not their main idea, or that several of them share.

pub mod fetch;
pub mod outbox;
pub mod pad;
pub mod ring;
pub mod tiles;
pub mod warps;
