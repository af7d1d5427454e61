//! A progress bar on stderr, if that is a terminal and the work lasts.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use warpsmith::Progress;

/// Work that ends sooner shows no bar, which would only flicker.
const DELAY: Duration = Duration::from_millis(300);

/// The bar. Dropping it wipes it from the terminal.
pub struct Bar {
    bar: ProgressBar,
    created: Instant,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:24} {bar:32} {percent:>3}%");
        let bar =
            ProgressBar::new(1).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar: bar.with_finish(ProgressFinish::AndClear), created: Instant::now() }
    }

    pub fn listener(&self) -> Progress {
        if self.bar.is_hidden() {
            return Progress::default();
        }
        let (bar, created) = (self.bar.clone(), self.created);
        Progress::new(move |activity, done, total| {
            // The emulator may report millions of blocks, and a percent is all that can be seen.
            let is_visible_step = done % (total / 100).max(1) == 0;
            if is_visible_step && created.elapsed() > DELAY {
                bar.update(|state| {
                    state.set_len(total.max(1));
                    state.set_pos(done);
                });
                bar.set_message(activity);
            }
        })
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
