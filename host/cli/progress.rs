//! A progress bar on stderr, if that is a terminal and the work lasts.

use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use warpsmith_base::Progress;

/// Work that ends sooner shows no bar, which would only flicker.
const DELAY: Duration = Duration::from_millis(300);

/// The clock beside the bar runs even while one long step holds the bar still.
const TICK: Duration = Duration::from_millis(200);

/// The bar. Dropping it wipes it from the terminal.
pub struct Bar(Option<ProgressBar>);

impl Bar {
    pub fn new() -> Self {
        if ProgressDrawTarget::stderr().is_hidden() {
            return Self(None);
        }
        let style = ProgressStyle::with_template("{msg:24} {bar:32} {percent:>3}% {elapsed}");
        let bar = ProgressBar::hidden().with_style(style.unwrap_or(ProgressStyle::default_bar()));
        let later = bar.clone();
        thread::spawn(move || {
            thread::sleep(DELAY);
            if !later.is_finished() {
                later.set_draw_target(ProgressDrawTarget::stderr());
                later.enable_steady_tick(TICK);
            }
        });
        Self(Some(bar))
    }

    pub fn listener(&self) -> Progress {
        let Some(bar) = self.0.clone() else { return Progress::default() };
        Progress::new(move |activity, done, total| {
            // The emulator may report millions of blocks, and a percent is all that can be seen.
            if done % (total / 100).max(1) == 0 {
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
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
