//! Progress on standard error.

use std::time::Duration;

use indicatif::ProgressBar;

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
