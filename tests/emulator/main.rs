//! What the emulator finds, counts and promises. Its instructions are tested in tests/suite, beside
//! the hardware's.

mod absent_lanes;
mod asynchronous;
mod control;
mod diagnosis;
mod fences;
mod flags;
mod helpers;
mod memory;
mod order;
mod pointers;
mod races;
mod random_programs;
mod traffic;
