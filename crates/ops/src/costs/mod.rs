//! A small model of how long each matmul kernel of f32 or f64 takes, in microseconds.
//!
//! A launch lasts as long as its busiest SM, which has some tiles of D to take through all the steps
//! along k, or as long as the memory takes, whichever is longer. `benches/costs` fits the constants to
//! times on Hopper with a cold cache. Other cards are slower in all the kernels that they run, which
//! leaves the order much the same, as long as their tensor cores pay for a split at all.

mod model;
mod table;
pub(crate) mod tensor_cores;

pub(crate) use model::LONGEST_RUNNING_SUM;
pub use model::{Costs, Family, Work};
use table::{OF_F32, OF_F64};
use warpsmith_base::Dtype;

impl Costs {
    /// The entries of all kernels of f64, or else of f32.
    pub fn table(dtype: Dtype) -> &'static [Self] {
        if dtype == Dtype::F64 { &OF_F64 } else { &OF_F32 }
    }

    /// The entries of the `kernel` of that name and type: one for each of its tiles.
    pub fn all_of(kernel: &str, dtype: Dtype) -> impl Iterator<Item = &'static Self> {
        Self::table(dtype).iter().filter(move |costs| costs.kernel == kernel)
    }

    /// That with this `tile`, or its first. The kernel must have one.
    pub fn of(kernel: &str, dtype: Dtype, tile: Option<(usize, usize)>) -> &'static Self {
        let is_it = |costs: &&Self| tile.is_none_or(|tile| costs.tile() == tile);
        Self::all_of(kernel, dtype).find(is_it).expect("it is in the list")
    }
}
