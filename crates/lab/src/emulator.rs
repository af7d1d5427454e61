//! The emulator as a command sets it up.

use warpsmith_base::Progress;
use warpsmith_runtime::{Card, EmulatorOptions};

/// Has the emulator play `card`, if there is one, and report its blocks to `progress`.
pub fn emulating(
    card: Option<Card>,
    options: EmulatorOptions,
    progress: &Progress,
) -> EmulatorOptions {
    let progress = progress.clone();
    let options = options.on_progress(move |done, all| progress.report("emulating", done, all));
    match card {
        Some(card) => options.playing(card.info()),
        None => options,
    }
}
