//! The readers and writers of the user's files.

mod fuzz;
mod npy;
mod properties;
mod support;
mod text;
