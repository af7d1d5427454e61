//! Compiles the test kernels, just as a user's build script would.

use warpsmith_builder::{Arch, Builder};

fn main() {
    Builder::new("../kernels").arch(Arch::Sm75).build();
}
