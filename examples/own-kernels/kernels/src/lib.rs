//! Three kernels whose blocks work together.
#![no_std]

pub mod hash_table;
pub mod histogram;
pub mod scan;
