//! The progress bar, and Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::sim::Monitor;
use crate::text::{clipped, grouped};

pub struct Progress {
    /// It draws nothing unless standard error is a terminal.
    bar: ProgressBar,
    is_stopped: Arc<AtomicBool>,
}

impl Progress {
    pub fn new() -> Self {
        let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            out.write_str(&grouped(state.per_sec() as u64)).unwrap_or(())
        };
        let style = ProgressStyle::with_template("{msg:24} {bar:24} {percent:>3}%  {rate}/s, {eta} left")
            .expect("the template is valid");
        Self {
            bar: ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr())
                .with_style(style.with_key("rate", rate)),
            is_stopped: Arc::default(),
        }
    }

    /// From now on, Ctrl-C asks the work to stop.
    pub fn catch_signals(&self) -> std::io::Result<()> {
        [SIGINT, SIGTERM]
            .into_iter()
            .try_for_each(|signal| signal_hook::flag::register(signal, Arc::clone(&self.is_stopped)).map(drop))
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Monitor for Progress {
    fn begin(&self, task: &str, reigns: u64) {
        self.bar.set_length(reigns);
        self.bar.set_message(clipped(task, 24));
        self.bar.reset();
    }

    fn advance(&self, reigns: u64) {
        self.bar.inc(reigns);
    }

    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }
}
