//! What instructions call to have their work checked and counted.

mod accesses;
mod fences;
mod naming;
mod traffic;
mod visits;
