//! That no barrier was duplicated.
//!
//! If the compiler gives each arm of a branch its own copy, the threads of one warp wait at two
//! different barriers. That is undefined, and yet often gives the right answer, so only a count
//! can catch it.

use libtest_mimic::Trial;

use crate::module::{Kernel, Module};

/// The calls of `thread::sync_threads`, its votes and `cluster::sync` in each kernel's source, counting
/// those in the functions that it calls. A kernel that is not listed has none.
const BARRIERS: &[(&str, usize)] = &[
    ("tiled", 2),
    ("register_tiled", 2),
    ("vectorized", 2),
    ("pipelined", 3),
    ("block_sliced", 3),
    ("warp_sliced", 2),
    ("narrow", 3),
    ("vecmat", 1),
    ("mma_f16", 5),
    ("mma_bf16", 5),
    ("wgmma_f16", 1),
    ("wgmma_bf16", 1),
    ("split_prepare", 3),
    ("split_prepare_short", 3),
    ("split_mma", 1),
    ("split_mma_bf16", 1),
    ("split_wgmma", 1),
    ("split_wgmma_bf16", 1),
    ("split_wgmma_128x128", 1),
    ("split_wgmma_128x128_bf16", 1),
    ("split_repair", 5),
    ("split_fused_128x128", 3),
    ("split_fused_128x64", 3),
    ("split_fused_64x64", 3),
    ("strided_128x256", 5),
    ("strided_128x128", 5),
    ("strided_128x64", 5),
    ("strided_32x64", 3),
    ("strided_f64", 5),
    ("dots", 2),
    ("dots_f64", 2),
    ("dmma_128x64", 3),
    ("dmma_128x128", 3),
    ("dmma_64x64", 3),
    ("dmma_32x32", 3),
    ("ozaki_scales", 1),
    ("ozaki_survey", 3),
    ("ozaki_guard", 1),
    ("ozaki_product", 1),
    ("ozaki_native", 3),
    ("sum_f64", 1),
    ("transpose_tiled", 1),
    ("transpose_padded", 1),
    ("rearrange", 1),
    ("sum_tree", 1),
    ("sum_shuffle", 1),
    ("peak_wgmma", 1),
    // From tests/kernels. The first is written to provoke the duplication.
    ("barrier_between_branches", 1),
    ("histogram", 2),
    ("smooth", 1),
    ("atomics_of_u32", 2),
    ("atomics_of_i32", 2),
    ("atomics_of_u64", 2),
    ("atomics_of_i64", 2),
    ("last_block_adds_up", 2),
    ("votes_and_masks", 5),
    ("copies_a_tile", 1),
    ("copies_a_tile_in_32s", 1),
    ("copies_a_tile_in_64s", 1),
    ("copies_a_tile_in_128s", 1),
    ("multiplies_in_32s", 1),
    ("multiplies_in_64s", 1),
    ("multiplies_in_128s", 1),
];

pub fn trials() -> Vec<Trial> {
    let kernels = || Module::all().flat_map(Module::kernels);
    let counts = kernels().map(|kernel| {
        Trial::test(format!("barriers::{}_has_as_many_as_its_source", kernel.name), move || {
            let (in_ptx, in_source) = (in_ptx(kernel), in_source(kernel));
            assert_eq!(in_ptx, in_source, "if the source changed, update `BARRIERS`");
            Ok(())
        })
    });
    let table = Trial::test("barriers::every_listed_kernel_exists", move || {
        for (name, _) in BARRIERS {
            assert!(kernels().any(|kernel| kernel.name == *name), "no kernel is called `{name}`");
        }
        Ok(())
    });
    counts.chain([table]).collect()
}

fn in_ptx(kernel: Kernel) -> usize {
    let spellings = ["bar.sync", "barrier.sync", "bar.red", "barrier.red", "barrier.cluster.wait"];
    spellings.iter().map(|spelling| kernel.body.matches(spelling).count()).sum()
}

fn in_source(kernel: Kernel) -> usize {
    BARRIERS.iter().find(|(name, _)| *name == kernel.name).map_or(0, |&(_, count)| count)
}
