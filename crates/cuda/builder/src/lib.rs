//! Rust-CUDA's `cuda_builder`, on warpsmith's builder.
//!
//! ```no_run
//! // In build.rs:
//! let out = std::path::PathBuf::from(std::env::var("OUT_DIR").unwrap());
//! cuda_builder::CudaBuilder::new("kernels").copy_to(out.join("kernels.ptx")).build().unwrap();
//! ```

use std::path::{Path, PathBuf};
use std::{env, error, fmt, fs};

use warpsmith_builder::{Arch, Builder};

macro_rules! arches {
    ($($name:ident)*) => {
        /// The oldest card to build for. Whichever is named, the PTX runs on Turing and everything since.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum NvvmArch { $($name),* }
    };
}

arches!(
    Compute50 Compute52 Compute53 Compute60 Compute61 Compute62 Compute70 Compute72 Compute75 Compute80
    Compute86 Compute87 Compute89 Compute90 Compute90a Compute100 Compute101 Compute103 Compute110
    Compute120 Compute121
);

/// What debuggers are to be told. Here they are told nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum DebugInfo {
    None,
    LineTables,
}

/// Why a build failed, and what to do.
pub struct CudaBuilderError(String);

impl fmt::Display for CudaBuilderError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Build scripts call `unwrap`, which shows this.
impl fmt::Debug for CudaBuilderError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl error::Error for CudaBuilderError {}

/// Builds the PTX of one kernel crate.
#[must_use = "call `build`"]
pub struct CudaBuilder {
    kernel_crate: PathBuf,
    copy: Option<PathBuf>,
    /// The first option that was asked for and cannot be had.
    refused: Option<&'static str>,
}

macro_rules! without_effect {
    ($($name:ident($type:ty);)*) => {$(
        /// It is accepted, and has no effect.
        pub fn $name(self, _: $type) -> Self {
            self
        }
    )*};
}

impl CudaBuilder {
    /// `kernel_crate` is the folder with its Cargo.toml.
    pub fn new(kernel_crate: impl AsRef<Path>) -> Self {
        Self { kernel_crate: kernel_crate.as_ref().to_owned(), copy: None, refused: None }
    }

    /// Where the PTX is to go.
    pub fn copy_to(self, path: impl AsRef<Path>) -> Self {
        Self { copy: Some(path.as_ref().to_owned()), ..self }
    }

    without_effect! {
        arch(NvvmArch);
        debug(DebugInfo);
        release(bool);
        generate_line_info(bool);
        nvvm_opts(bool);
        ftz(bool);
        fast_sqrt(bool);
        fast_div(bool);
        fma_contraction(bool);
        override_libm(bool);
        use_constant_memory_space(bool);
        emit_llvm_ir(bool);
        emit_llvm_bitcode(bool);
        final_module_path(impl AsRef<Path>);
    }

    /// Any argument fails the build, as leaving it out could change what the kernels do.
    pub fn build_args(self, arguments: &[impl AsRef<str>]) -> Self {
        Self { refused: self.refused.or((!arguments.is_empty()).then_some("build_args")), ..self }
    }

    /// Asking for OptiX fails the build.
    pub fn optix(self, is_wanted: bool) -> Self {
        Self { refused: self.refused.or(is_wanted.then_some("optix")), ..self }
    }

    /// Returns the path of the PTX.
    pub fn build(self) -> Result<PathBuf, CudaBuilderError> {
        if let Some(option) = self.refused {
            let help = "remove that call; features can be defaults of the kernel crate";
            return Err(CudaBuilderError(format!("warpsmith has no `{option}`\nhelp: {help}")));
        }
        let modules = Builder::new(&self.kernel_crate).arch(Arch::Sm75).compile();
        let ptx = modules.map_err(|error| CudaBuilderError(error.to_string()))?.concat();
        let name = Path::new(self.kernel_crate.file_name().unwrap_or("kernels".as_ref()))
            .with_extension("ptx");
        let path = self
            .copy
            .unwrap_or_else(|| Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join(name));
        let written =
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, ptx));
        let help = "give `copy_to` a file in OUT_DIR";
        written.map_err(|error| {
            CudaBuilderError(format!("cannot write {}: {error}\nhelp: {help}", path.display()))
        })?;
        Ok(path)
    }
}
