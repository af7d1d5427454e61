//! `ptx`: what rustc made of one kernel.

use clap::Args;
use serde_json::json;
use warpsmith::PTX;
use warpsmith_base::Dtype;
use warpsmith_device::kernel::KernelInfo;
use warpsmith_ops::catalog;
use warpsmith_runtime::Error::NoPtx;

use crate::error::Result;
use crate::output::Output;
use crate::parsers;

#[derive(Args)]
pub struct PtxArgs {
    /// One of those that `warpsmith kernels` lists
    kernel: String,
    /// The type of the elements [default: the kernel's first]
    #[arg(long, value_parser = parsers::dtype())]
    dtype: Option<Dtype>,
    /// Print all that the driver gets, with the panic handler, so that ptxas takes it
    #[arg(long)]
    whole: bool,
}

pub fn run(args: &PtxArgs) -> Result<Output> {
    let kernel = catalog::named(&args.kernel, args.dtype)?;
    let info @ KernelInfo { name, arch, .. } = kernel.info();
    let module = PTX.of_kernel(&info).ok_or(NoPtx { kernel: name, arch })?;
    let text = if args.whole { module } else { header_and_entry(&module) };
    let json = json!({ "kernel": kernel.name, "function": name, "arch": arch.name(), "ptx": text });
    Ok(Output { text, json, error: None })
}

fn header_and_entry(module: &str) -> String {
    let lines = || module.split_inclusive('\n');
    let is_header = |line: &&str| {
        [".version", ".target", ".address_size"].iter().any(|word| line.starts_with(word))
    };
    let entry = lines().skip_while(|line| !line.starts_with(".visible .entry"));
    // Only a function's own brace stands in the first column.
    let body = entry.take_while(|line| !line.starts_with('}'));
    lines().filter(is_header).chain(["\n"]).chain(body).chain(["}\n"]).collect()
}
