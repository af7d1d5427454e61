//! The keys that describe a general product, beyond its sides.

use serde::{Deserialize, Serialize};
use warpsmith_lab::bench::shapes::{Member, Product};

#[derive(Serialize, Deserialize)]
pub struct General {
    pub set: String,
    layout: String,
    batch: usize,
    beta: f32,
    bias: bool,
    prepared: bool,
    pub occurrences: u32,
}

impl General {
    pub fn new(&Member { set, product, occurrences, .. }: &Member) -> Self {
        Self {
            set: set.name().into(),
            layout: product.layout(),
            batch: product.count,
            beta: product.beta,
            bias: product.has_bias,
            prepared: product.is_b_prepared,
            occurrences,
        }
    }

    pub fn product(&self, sides: &[usize]) -> Product {
        let is_transposed = [self.layout.starts_with('T'), self.layout.ends_with('T')];
        Product {
            count: self.batch,
            beta: self.beta,
            has_bias: self.bias,
            is_b_prepared: self.prepared,
            ..Product::new(sides.try_into().unwrap_or_default(), is_transposed)
        }
    }
}
