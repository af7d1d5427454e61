//! `wgmma`: tensor maps of the inputs, or of padded copies where the copy engine needs those.

use std::marker::PhantomData;

use bytemuck::Pod;
use warpsmith_base::Size;
use warpsmith_device::kernel::{Kernel, KernelInfo, RawMatrix, RawTensorMap, SafeKernel};
use warpsmith_device::{Launch, Matrix, MatrixMut};
use warpsmith_kernels::matmul::collective::tile_scheduler::TileScheduler;
use warpsmith_kernels::matmul::pad;
use warpsmith_kernels::matmul::wgmma::{PiecesOfB, TilesOfA};
use warpsmith_runtime::{DeviceMatrix, Result};

use super::method::{Call, Method, Request};
use crate::task::Shape;
use crate::workspace::{Reservations, Slot};

/// The product `K` and the padding `P`, for elements of type `T`.
pub struct Wgmma<T, K, P>(PhantomData<fn(T, K, P)>);

impl<T, K, P> Wgmma<T, K, P> {
    pub const METHOD: Self = Self(PhantomData);
}

impl<T: Pod, K, P> Method for Wgmma<T, K, P>
where
    K: Kernel<
            Params = (TilesOfA<T>, PiecesOfB<T>, usize, MatrixMut<T>),
            Raw = (RawTensorMap, RawTensorMap, usize, RawMatrix),
        >,
    P: SafeKernel<Params = (Matrix<T>, MatrixMut<T>), Raw = (RawMatrix, RawMatrix)>,
{
    fn info(&self) -> KernelInfo {
        K::INFO
    }

    fn helpers(&self) -> &[KernelInfo] {
        const { &[P::INFO] }
    }

    fn plan(&self, request: &Request, workspace: &mut Reservations) -> Call {
        let (task, Shape { m, n, k }) = (request.task, request.shape());
        let launch = TileScheduler::new(m, n).launch(request.sms);
        let [a_copy, b_copy] = [(m, k), (k, n)].map(|sides| {
            let (rows, cols) = pad::padded(sides);
            let size = Some(Size::new(rows, cols)).filter(|_| (rows, cols) != sides);
            size.map(|size| (workspace.reserve::<T>(size.cells()), size))
        });
        Call::new(launch, move |device, operands, workspace| {
            if launch.grid.count() == 0 {
                return Ok(());
            }
            let padded = |matrix: DeviceMatrix<T>, copy: Option<(Slot<T>, Size)>| -> Result<_> {
                let Some((slot, size)) = copy else { return Ok(matrix) };
                let mut copy = workspace.matrix(slot, size)?;
                let launch = Launch::per_element(copy.buffer().len() / 8, pad::BLOCK);
                device.launch::<P>(launch, (&matrix, &mut copy))?;
                Ok(copy)
            };
            let [a, b, mut c] = operands.matrices(task)?;
            let (a, b) = (padded(a, a_copy)?, padded(b, b_copy)?);
            let args = (&device.tensor_map(&a)?, &device.tensor_map(&b)?, a.cols(), &mut c);
            // SAFETY: no tensor map is empty, and the launch is that of the tile scheduler.
            unsafe { device.launch_unchecked::<K>(launch, args) }
        })
    }
}
