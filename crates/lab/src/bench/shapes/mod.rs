//! The library on the shapes, layouts and batches of real work, beside cuBLAS SGEMM.
//!
//! ```no_run
//! use warpsmith_lab::bench::shapes::{NT, Product, Rig};
//! use warpsmith_lab::measure::{Bench, Effort};
//! use warpsmith_ops::Options;
//!
//! # fn tune(mut bench: Bench) -> warpsmith_lab::error::Result<()> {
//! let mut rig = Rig::<f32>::new(bench.device());
//! let product = Product { has_bias: true, ..Product::new([8192, 768, 768], NT) };
//! let race = rig.measure(&mut bench, product, &[Options::default()], Effort::SHORT)?;
//! println!("{product}: {:?}", race.speedup(0));
//! # Ok(())
//! # }
//! ```

mod models;
mod pool;
mod product;
mod rig;
mod sets;
mod sweep;

pub use product::{LAYOUTS, NN, NT, Product, TN, TT};
pub use rig::{Contender, Race, Rig};
pub use sets::{LEAST_SPEEDUP, MOST_OVER_NN, Member, Set};
