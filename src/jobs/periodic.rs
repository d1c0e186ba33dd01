//! The tasks that every worker process runs at its start and then on a timer.
//!
//! Each finds its work anew every time, so it needs no claim, no retry and no row in the queue.

use std::time::Duration;

use super::handler::Context;
use crate::bot::DeletionSearches;

/// Runs the tasks for ever.
pub(super) async fn run(Context { service, bot, alert_webhook }: &Context) {
    let mut searches = DeletionSearches::default();
    tokio::join!(
        every(Duration::from_secs(2), async || service.refresh_indexes().await),
        every(Duration::from_secs(5), async || service.raise_alerts(alert_webhook.is_some()).await),
        every(Duration::from_mins(1), async || service.remove_expired().await),
        every(Duration::from_mins(1), async || service.tend_mirrors().await),
        every(Duration::from_mins(15), async || bot.catch_up(&mut searches).await),
    );
}

async fn every(pause: Duration, mut task: impl AsyncFnMut()) {
    loop {
        task().await;
        tokio::time::sleep(pause).await;
    }
}
