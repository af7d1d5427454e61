//! The embedded PTX modules, and just enough of a parser for them.

use std::fmt;

use warpsmith_runtime::Ptx;

#[derive(Clone, Copy)]
pub struct Module {
    kernel_crate: &'static str,
    pub arch: &'static str,
    pub text: &'static str,
}

impl Module {
    /// The modules of kernels-gpu.
    pub fn shipped() -> impl Iterator<Item = Self> {
        Self::each_of("kernels", warpsmith::PTX)
    }

    /// The modules of tests/kernels.
    pub fn for_tests() -> impl Iterator<Item = Self> {
        Self::each_of("test_kernels", warpsmith_test_support::PTX)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::shipped().chain(Self::for_tests())
    }

    fn each_of(kernel_crate: &'static str, ptx: Ptx) -> impl Iterator<Item = Self> {
        ptx.modules().map(move |(arch, text)| Self { kernel_crate, arch, text })
    }

    pub fn kernels(self) -> impl Iterator<Item = Kernel> {
        self.text.split(".entry ").skip(1).map(|entry| {
            let (name, rest) = entry.split_once('(').unwrap();
            // Only a function's own brace stands in the first column.
            Kernel { name, body: rest.split_once("\n}").unwrap().0 }
        })
    }

    /// PTX spells a string as a list of bytes: `.b8 name[2] = {104, 105};`.
    pub fn strings(self) -> impl Iterator<Item = String> {
        self.text.lines().filter_map(|line| {
            let bytes = line.split_once("= {")?.1.strip_suffix("};")?.split(", ");
            bytes.map(|byte| byte.parse::<u8>().ok().map(char::from)).collect()
        })
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}_{}", self.kernel_crate, self.arch)
    }
}

#[derive(Clone, Copy)]
pub struct Kernel {
    pub name: &'static str,
    pub body: &'static str,
}
