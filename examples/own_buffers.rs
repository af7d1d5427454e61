//! Multiplies inside a program that already uses cust, on that program's buffers and stream.
//!
//! `cargo run --release --example own_buffers`

use std::error::Error;
use std::sync::Arc;

use warpsmith::cust::prelude::{CopyDestination, DeviceBuffer, Stream, StreamFlags};
use warpsmith::{Device, MatrixMut, MatrixRef, cust};

fn main() -> Result<(), Box<dyn Error>> {
    // With no driver, cust would panic, and this gives an error.
    if let Err(error) = Device::gpu(0) {
        println!("skipped, because this example needs a GPU: {error}");
        return Ok(());
    }
    let _context = cust::quick_init()?;
    // Work on a default stream waits for cust's blocking copies; on a non-blocking one it would not.
    let stream = Arc::new(Stream::new(StreamFlags::DEFAULT, None)?);
    let a = DeviceBuffer::from_slice(&[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    let mut c = DeviceBuffer::from_slice(&[0.0_f32; 4])?;

    let device = Device::gpu_on_stream(0, stream)?;
    let a_view = MatrixRef::<f32>::from_cust(&a, 2, 3, 3)?;
    // The call waits for the GPU, as the views' borrows end with it. `without_wait` spares that.
    device.gemm(1.0, a_view, a_view.t(), 0.0, MatrixMut::from_cust(&mut c, 2, 2, 2)?)?;

    let mut product = [0.0; 4];
    c.copy_to(&mut product)?;
    assert_eq!(product, [14.0, 32.0, 32.0, 77.0]);
    println!("A * A' = {product:?} on {}", device.name());
    Ok(())
}
