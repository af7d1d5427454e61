//! f32 on the tensor cores, which multiply fp16 fifteen times faster than the SM multiplies f32.
//!
//! An f32 has 24 significant bits and an fp16 has 11, so two fp16 hold nearly all of one f32:
//!
//! ```text
//! x = hi + lo        hi = fp16(x),  lo = fp16(x - hi)
//! a * b = a.hi * b.hi  +  a.hi * b.lo  +  a.lo * b.hi  +  (a.lo * b.lo, too small to matter)
//! ```
//!
//! Three fp16 products thus stand in for one of f32. The hard part is range: fp16 spans 12 orders
//! of magnitude, and f32 spans 83. One call is these kernels, queued in a row:
//!
//! | file | kernels | job |
//! |---|---|---|
//! | [`prepare`] | `split_reset`, `split_prepare` | scale each row of A and column of B into fp16's range, and split it |
//! | [`product`] | `split_product` | multiply the halves; list the cells of C that it cannot vouch for |
//! | [`repair`] | `split_repair`, `split_fallback` | redo those cells in f32, or all of C if need be |
//!
//! [`scaling`] has the arithmetic that they share, [`planes`] the layout of the halves, and
//! [`status`] the few words in which they leave each other notes. The product has four helpers:
//! [`tiles`] deals out the work, [`ring`] brings in the halves, [`sums`] multiplies them, and
//! [`finish`] stores the result. docs/accuracy.md derives the error bound.
//!
//! Try it: `cargo run --release -- matmul 4000`, or `matmul 200 --backend emulator --kernel split-wgmma`

pub mod finish;
pub mod planes;
pub mod prepare;
pub mod product;
pub mod repair;
pub mod ring;
pub mod scaling;
pub mod status;
pub mod sums;
pub mod tiles;
