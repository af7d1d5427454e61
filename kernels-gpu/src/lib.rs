//! The GPU kernels of warpsmith: one idea to a file, each with the launch that it needs.
//!
//! Read them in this order: [`vecadd`], [`saxpy`], then the ladder in [`matmul`].
#![no_std]

pub mod matmul;
pub mod saxpy;
pub mod vecadd;
