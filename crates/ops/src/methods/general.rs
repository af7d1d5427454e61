//! `strided`, `patches`, `dots`, `split-fused` and `dmma`: any product in one launch, or with split-K in two.

use warpsmith_device::Launch;
use warpsmith_device::kernel::{Kernel, KernelInfo};
use warpsmith_kernels::matmul::collective::split_k::Slices;
use warpsmith_kernels::matmul::collective::tile_scheduler::TileScheduler;
use warpsmith_kernels::matmul::split::fused;
use warpsmith_kernels::matmul::{dmma, dots, patches, strided};
use warpsmith_runtime::{Device, Result};

use super::batches::{Batches, Reduced, Sliced};
use super::method::{Call, Method, Request};
use crate::costs::{Costs, Family};
use crate::task::Shape;
use crate::workspace::Reservations;

/// A kernel with a function for each of its tiles.
pub struct General<T: 'static> {
    /// Its name, under which its [`Costs`] are in the same order as its functions.
    name: &'static str,
    /// Those, and then the reduction.
    infos: &'static [KernelInfo],
    functions: &'static [Function<T>],
}

struct Function<T> {
    /// The blocks that an SM holds, if they are persistent.
    blocks_per_sm: Option<u32>,
    launch: unsafe fn(&Device, Launch, Slices, Batches<T>) -> Result<()>,
}

macro_rules! general {
    ($name:literal, $real:ty: $($function:ty, $blocks_per_sm:expr;)*) => {
        General {
            name: $name,
            infos: &[$(<$function>::INFO,)* <$real>::REDUCTION],
            functions: &[$(Function {
                blocks_per_sm: $blocks_per_sm,
                launch: |device, launch, slices, mut batches| {
                    let Batches { a, b, c, bias, coefficients, .. } = batches;
                    let args = (a, b, slices, batches.d()?, c, bias, coefficients);
                    // SAFETY: the caller's promise.
                    unsafe { device.launch_unchecked::<$function>(launch, args) }
                },
            },)*],
        }
    };
}

impl General<f32> {
    pub const STRIDED: Self = general! { "strided", f32:
        strided::strided_128x128, None;
        strided::strided_128x256, None;
        strided::strided_128x64, None;
        strided::strided_32x64, None;
    };
    pub const PATCHES: Self = general! { "patches", f32: patches::patches, None; };
    pub const DOTS: Self = general! { "dots", f32: dots::dots, None; };
    pub const FUSED: Self = general! { "split-fused", f32:
        fused::split_fused_128x128, Some(fused::LARGE.1);
        fused::split_fused_128x64, Some(fused::NARROW.1);
        fused::split_fused_64x64, Some(fused::SMALL.1);
    };
}

impl General<f64> {
    pub const STRIDED_F64: Self = general! { "strided", f64: strided::strided_f64, None; };
    pub const DOTS_F64: Self = general! { "dots", f64: dots::dots_f64, None; };
    pub const DMMA: Self = general! { "dmma", f64:
        dmma::dmma_128x64, None;
        dmma::dmma_128x128, None;
        dmma::dmma_64x64, None;
        dmma::dmma_32x32, None;
    };
}

impl<T: Reduced> Method for General<T> {
    fn info(&self) -> KernelInfo {
        self.infos[0]
    }

    fn helpers(&self) -> &[KernelInfo] {
        &self.infos[1..]
    }

    fn is_general(&self) -> bool {
        true
    }

    fn plan(&self, request: &Request, workspace: &mut Reservations) -> Call {
        let (problem, dtype) = (&request.problem, request.task.dtype());
        let costs = Costs::of(self.name, dtype, request.tile);
        let nth = Costs::all_of(self.name, dtype)
            .position(|it| it.tile() == costs.tile())
            .expect("it is among them");
        let (work, Shape { m, n, k }) = (request.work(), problem.shape());
        let (function, slices) = (&self.functions[nth], costs.best_slices(&work));
        let products = problem.count().saturating_mul(slices.count);
        let launch = if costs.family == Family::Dots {
            work.teams(slices.depth).launch(products.saturating_mul(m).saturating_mul(n))
        } else if costs.family == Family::Patches {
            patches::launch(products, (m, n))
        } else {
            let blocks = function.blocks_per_sm.map_or(u32::MAX, |blocks| blocks * request.sms);
            let grid = TileScheduler::of_products(products, (m, n), costs.tile(), 1).grid(blocks);
            Launch { grid, block: (costs.split_k)(k).tiling.block }
        };
        let (sliced, queue) =
            (Sliced::reserve(problem, (costs, slices), workspace), function.launch);
        let functions = [self.infos[nth]].into_iter().chain(sliced.reduction()).collect();
        Call::new(launch, move |device, operands, workspace| {
            // SAFETY: the launch and the slices are the kernel's own for these operands.
            sliced.queue((device, workspace), operands, |batches| unsafe {
                queue(device, launch, slices, batches)
            })
        })
        .of_general(functions, costs.can_count(&work))
    }
}
