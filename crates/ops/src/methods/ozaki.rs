//! `ozaki`: its seven launches, or `dmma` for a product that they cannot take.

use warpsmith_base::Size;
use warpsmith_device::kernel::{Kernel, KernelInfo};
use warpsmith_kernels::matmul::collective::tile_scheduler::Tile;
use warpsmith_kernels::matmul::collective::tile_shape::CLUSTER;
use warpsmith_kernels::matmul::dmma;
use warpsmith_kernels::matmul::ozaki::guard::ozaki_guard;
use warpsmith_kernels::matmul::ozaki::join::{self, ozaki_join};
use warpsmith_kernels::matmul::ozaki::layout::{BYTES, Layout, Run, SIDE};
use warpsmith_kernels::matmul::ozaki::moduli;
use warpsmith_kernels::matmul::ozaki::native::{self, ozaki_native};
use warpsmith_kernels::matmul::ozaki::product::ozaki_product;
use warpsmith_kernels::matmul::ozaki::residues::{self, ozaki_residues};
use warpsmith_kernels::matmul::ozaki::scales::{self, Scale, ozaki_scales};
use warpsmith_kernels::matmul::ozaki::survey::{self, ozaki_survey};
use warpsmith_kernels::matmul::ozaki::verdicts::{self, is_certified};
use warpsmith_runtime::{Device, Result};

use super::batches::{Batches, Sliced};
use super::general::General;
use super::method::{Call, Method, Request};
use crate::breakdown::Breakdown;
use crate::task::Shape;
use crate::workspace::{Reservations, Slot, Workspace};

const NAME: &str = "ozaki";

pub struct Ozaki;

impl Method for Ozaki {
    fn info(&self) -> KernelInfo {
        ozaki_product::INFO
    }

    fn helpers(&self) -> &[KernelInfo] {
        &[
            ozaki_scales::INFO,
            ozaki_survey::INFO,
            ozaki_residues::INFO,
            ozaki_guard::INFO,
            ozaki_join::INFO,
            ozaki_native::INFO,
        ]
    }

    fn is_general(&self) -> bool {
        true
    }

    fn plan(
        &self,
        request @ &Request { problem, sms, .. }: &Request,
        workspace: &mut Reservations,
    ) -> Call {
        let Shape { m, n, k } = problem.shape();
        let Some(layout) = Layout::new(problem.count(), [m, n, k]) else {
            let request = Request { tile: Some(dmma::LARGE.tiling.tile), ..*request };
            return General::DMMA
                .plan(&request, workspace)
                .with_tiers(|_| Ok(Breakdown::of_plain(NAME, true)));
        };
        let (rows, bytes) = layout.planes();
        let call = OzakiCall {
            layout,
            size: Size::new(m, n),
            sms,
            scales: workspace.reserve((layout.products * layout.lines()) as u128),
            planes: workspace.reserve(Size::new(rows, bytes).cells()),
            verdicts: workspace.reserve(verdicts::words(layout) as u128),
            remainders: workspace.reserve(layout.remainders() as u128),
        };
        let whole = Sliced::whole(&problem);
        Call::new(layout.tiles(moduli::COUNT).launch(sms), move |device, operands, workspace| {
            let on = (device, workspace);
            whole.queue(on, operands, |batches| call.queue(on, batches))
        })
        .with_tiers(move |workspace| call.breakdown(workspace))
    }
}

#[derive(Clone, Copy)]
struct OzakiCall {
    layout: Layout,
    /// That of a result.
    size: Size,
    sms: u32,
    scales: Slot<Scale>,
    planes: Slot<u8>,
    verdicts: Slot<u32>,
    remainders: Slot<Run>,
}

impl OzakiCall {
    fn queue(
        &self,
        (device, workspace): (&Device, Workspace),
        mut batches: Batches<f64>,
    ) -> Result<()> {
        let &Self { layout, size, sms, .. } = self;
        let Batches { a, b, c, bias, coefficients, .. } = batches;
        let (mut scales, mut verdicts) = (workspace.get(self.scales), workspace.get(self.verdicts));
        let (mut remainders, (rows, bytes)) = (workspace.get(self.remainders), layout.planes());
        let planes = || workspace.get(self.planes);

        device.launch::<ozaki_scales>(
            scales::launch(layout),
            (a, b, layout, &mut scales, &mut verdicts),
        )?;
        device.launch::<ozaki_survey>(
            survey::launch(layout),
            (a, b, layout, &scales, &mut verdicts),
        )?;
        let mut runs =
            planes().cast().expect("a row is whole runs").into_matrix(rows, bytes / BYTES)?;
        device.launch::<ozaki_residues>(
            residues::launch(layout),
            (a, b, layout, &scales, &verdicts, &mut runs),
        )?;
        let pairs = planes().cast().expect("a row is whole pairs").into_matrix(rows, bytes / 2)?;
        let (planes, launch) =
            (&device.tensor_map(&pairs)?, |count| layout.tiles(count).launch(sms));
        // SAFETY: the slots and the launches are those of the layout.
        unsafe {
            device.launch_unchecked::<ozaki_guard>(
                launch(1),
                (planes, layout, &scales, &mut verdicts),
            )?;
            let args = (planes, layout, &verdicts, &mut remainders);
            device.launch_unchecked::<ozaki_product>(launch(moduli::COUNT), args)?;
            let args =
                (layout, &scales, &verdicts, &remainders, batches.d()?, c, bias, coefficients);
            device.launch_unchecked::<ozaki_join>(join::launch(layout), args)?;
        }
        let args = (a, b, layout, &verdicts, batches.d()?, c, bias, coefficients);
        device.launch::<ozaki_native>(native::launch(layout, (size.rows, size.cols)), args)
    }

    fn breakdown(&self, workspace: Workspace) -> Result<Breakdown> {
        let (&Self { layout, size, .. }, words) = (self, workspace.get(self.verdicts).to_vec()?);
        let four = |nth: usize| words.as_chunks().0[nth];
        let (regions, mut certified) = (size.tiles(Size::new(SIDE, SIDE)), 0);
        for product in 0..layout.products {
            for region in &regions {
                let (row, col) =
                    (region.rows.start / SIDE * CLUSTER as usize, region.cols.start / SIDE);
                if is_certified(layout, Tile { product, row, col }, four) {
                    certified += region.size().cells();
                }
            }
        }
        let int8 = certified as f64 / (layout.products as f64 * size.cells() as f64);
        Ok(Breakdown { kernel: NAME, int8, native: 1.0 - int8, ..Breakdown::default() })
    }
}
