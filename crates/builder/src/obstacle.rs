//! What can stand between a build and its PTX.

use std::path::PathBuf;

/// The NVPTX back end is unstable, and its known miscompiles are worked around for this release.
pub const RUSTC_VERSION: &str = "1.95.0";

/// Why the kernels are not compiled from source.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("this is {0}, not rustc {RUSTC_VERSION}")]
    OtherRustc(String),
    #[error("rust-src is not installed")]
    NoRustSrc,
    #[error("WARPSMITH_PTX is `checked-in`")]
    Unwanted,
}

impl Obstacle {
    pub fn help(&self) -> String {
        match self {
            Self::OtherRustc(_) => format!(
                "run `rustup toolchain install {RUSTC_VERSION} --component rust-src`, \
                 then build with `cargo +{RUSTC_VERSION}`"
            ),
            Self::NoRustSrc => format!(
                "run `rustup component add rust-src --toolchain {RUSTC_VERSION}`, \
                 or warpsmith's `scripts/install-tools` where rustup cannot"
            ),
            Self::Unwanted => "unset WARPSMITH_PTX".to_owned(),
        }
    }
}

/// Why the checked-in PTX cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Stale {
    #[error("there is no checked-in PTX at {0}")]
    Missing(PathBuf),
    #[error("{0} is stale: it did not come from these sources")]
    Changed(PathBuf),
}
