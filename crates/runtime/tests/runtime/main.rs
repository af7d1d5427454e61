//! What the runtime promises, as far as the emulator can show it.

mod alignment;
mod escapes;
mod ranges;
mod stragglers;
mod strided;

use warpsmith_device::{Dim3, Launch};
use warpsmith_runtime::Inspector;

fn threads(count: u32) -> Launch {
    Launch { grid: Dim3::x(1), block: Dim3::x(count) }
}

fn causes(inspector: &Inspector) -> Vec<String> {
    inspector.findings().iter().map(|finding| finding.cause.to_string()).collect()
}
