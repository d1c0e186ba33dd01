//! Progress on standard error.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

pub fn spinner(message: String) -> ProgressBar {
    let bar = ProgressBar::new_spinner().with_message(message);
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}

/// Updates the spinner's message. Where there is no terminal, as in CI, it prints a line now and then.
pub fn count(bar: &ProgressBar, count: u64, message: String) {
    if bar.is_hidden() && count.is_multiple_of(50) {
        eprintln!("{message}");
    }
    bar.set_message(message);
}

/// Returns a bar for a known number of steps. `what` follows the count, as in "3/40 issues triaged".
pub fn bar(total: usize, what: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left").expect("a valid template");
    ProgressBar::new(total as u64).with_style(style).with_message(what)
}

/// Moves a bar on. Where there is no terminal, it prints a line now and then once the work has proved slow.
pub fn advance(bar: &ProgressBar) {
    bar.inc(1);
    if bar.is_hidden() && bar.position().is_multiple_of(50) && bar.elapsed() > Duration::from_secs(30) {
        eprintln!("{}/{} {}", bar.position(), bar.length().unwrap_or_default(), bar.message());
    }
}
