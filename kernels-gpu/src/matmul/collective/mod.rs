//! What the tuned kernels share, under the names that CUTLASS gives it.
//!
//! A tuned product is three things: a *tile scheduler* says which tile of C a block computes, a
//! *mainloop* walks along k and adds to *accumulators* in registers, and an *epilogue* stores them.
//!
//! | | up to Ampere | on Hopper |
//! |---|---|---|
//! | tiles | [`thread_map`], [`warp_tile`] | [`tile_shape`] |
//! | tile scheduler | a block for each tile, and [`split_k`] | [`tile_scheduler`] |
//! | pipeline | [`multistage`], filled by the [`tile_loader`] | [`pipeline`] |
//! | mainloop | [`simt`], or the kernel's own on the tensor cores | the kernel's own |
//! | epilogue | [`accumulators`] | [`epilogue`] |
//!
//! The *general* kernels take batches in any layouts. [`problem`] is their start and [`output`] their
//! end, or with split-K the [`reduction`].

pub mod accumulators;
pub mod epilogue;
pub mod multistage;
pub mod output;
pub mod pipeline;
pub mod problem;
pub mod reduction;
pub mod simt;
pub mod split_k;
pub mod thread_map;
pub mod tile_loader;
pub mod tile_scheduler;
pub mod tile_shape;
pub mod warp_tile;
