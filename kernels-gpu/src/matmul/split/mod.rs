//! f32 on the tensor cores, which multiply fp16 fourteen times faster than the SM multiplies f32.
//!
//! An f32 has 24 significant bits and an fp16 has 11, so two fp16 hold nearly all of one f32:
//!
//! ```text
//! x = hi + lo        hi = fp16(x),  lo = fp16(x - hi)
//! a * b = a.hi * b.hi  +  a.hi * b.lo  +  a.lo * b.hi  +  (a.lo * b.lo, too small to matter)
//! ```
//!
//! Three fp16 products thus stand in for one of f32. The hard part is range: fp16 spans 12 orders
//! of magnitude, and f32 spans 83. One call is three kernels, queued in a row:
//!
//! | file | job |
//! |---|---|
//! | [`prepare`] | scale each row of A and column of B into fp16's range, and split it |
//! | [`mma`] or [`wgmma`] | multiply the halves; list the cells of C that it cannot vouch for |
//! | [`repair`] | redo those cells in f32, or all of C if need be |
//!
//! If C has too few tiles for the card, k is cut into slices, as in
//! [`block_sliced`](super::block_sliced). Each slice is then a product of its own, with its own
//! scales, planes and layer, and a fourth kernel adds the layers up before the repair.
//!
//! [`scaling`] has the arithmetic that they share, [`planes`] the layout of the halves, [`output`]
//! the way from a sum to C, and [`status`] the few words in which they leave each other notes.
//! [`sums`] and [`trays`] are parts of `wgmma`. docs/accuracy.md derives the error bound.

pub mod mma;
pub mod output;
pub mod planes;
pub mod prepare;
pub mod repair;
pub mod scaling;
pub mod status;
pub mod sums;
pub mod trays;
pub mod wgmma;
