//! One naive triple loop in several languages, on the CPU and on the GPU, and then our best kernel.

mod entry;
mod foreign;
mod on_gpu;
mod rust;
mod slice;

use foreign::{Folder, LANGUAGES};
use warpsmith_base::{Dtype, Progress};
use warpsmith_ops::{Shape, Task};
use warpsmith_runtime::{self as runtime, Ptx};

use crate::error::{Error, Result};
use crate::measure::Bench;
use crate::{bench, memory};

pub use entry::{Entry, Run};

/// Runs every entry on the same random matrices of `n` x `n`, which must not be empty.
pub fn compare(n: usize, gpu_ordinal: u32, ptx: Ptx, progress: &Progress) -> Result<Vec<Entry>> {
    let task = Task::Matmul(Shape { m: n, n, k: n }, Dtype::F32);
    // The other languages hold copies of their own.
    memory::check_host(memory::on_host(task) + memory::on_host(task))?;
    let gpu = match Bench::open(gpu_ordinal, ptx) {
        Err(mistake @ Error::Runtime(runtime::Error::NoSuchGpu { .. })) => return Err(mistake),
        opened => opened.map_err(|reason| reason.to_string()),
    };
    let workload = bench::inputs(task)?;

    let step = progress.start("multiplying", LANGUAGES.len() + rust::LOOPS.len() + 1);
    let mut entries = Vec::new();
    let folder = Folder::with_inputs(&workload);
    for language in &LANGUAGES {
        let run_in = |folder| language.run(folder, &workload);
        let outcome = folder.as_ref().map_err(String::clone).and_then(run_in);
        entries.push(Entry { name: language.name, outcome });
        step();
    }
    for rust_loop in &rust::LOOPS {
        entries.push(Entry { name: rust_loop.name, outcome: rust_loop.run(&workload) });
        step();
    }
    entries.extend(on_gpu::entries(gpu, &workload)?);
    Ok(entries)
}
