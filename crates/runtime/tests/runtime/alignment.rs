//! Elements that want more alignment than a buffer has.

use warpsmith_device::prelude::*;
use warpsmith_runtime::Device;

use crate::threads;

#[derive(Clone, Copy)]
#[repr(C, align(4096))]
struct Page([u8; 4096]);

// SAFETY: it is bytes, with no padding.
unsafe impl bytemuck::Zeroable for Page {}
// SAFETY: likewise.
unsafe impl bytemuck::Pod for Page {}

#[test]
fn a_kernel_never_gets_a_misaligned_slice() {
    #[kernel]
    fn takes(_pages: &[Page]) {}
    let device = Device::emulator();
    for pages in [(); 8].map(|()| device.alloc::<Page>(1).unwrap()) {
        let error = device.launch::<takes>(threads(1), (&pages,)).err().map(|e| e.to_string());
        let is_refused =
            error.is_some_and(|error| error.contains("is not aligned for its elements"));
        assert_eq!(is_refused, !pages.address().is_multiple_of(4096));
    }
}
