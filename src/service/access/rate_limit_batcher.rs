//! Counts clients' submissions. A lone one is counted at once, and those of a flood together.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::sync::{Mutex, oneshot};
use tokio::time::Instant;

use crate::domain::access::Usage;
use crate::service::Service;
use crate::store::access::rates::Charge;

/// The least time between two statements.
const PAUSE: Duration = Duration::from_millis(20);

/// The charges that wait to be counted.
pub struct RateLimitBatcher(Mutex<Batch>);

/// The charges that go into the next statement.
struct Batch {
    due: Instant,
    waiting: Vec<(Charge, Answer)>,
}

type Answer = oneshot::Sender<Result<Usage, Arc<sqlx::Error>>>;

impl RateLimitBatcher {
    pub fn new() -> Self {
        Self(Mutex::new(Batch { due: Instant::now(), waiting: Vec::new() }))
    }
}

impl Service {
    /// Adds to a client's count for the minute, and returns the count before.
    pub async fn count_submission(self: &Arc<Self>, client: IpAddr, cost: i32) -> anyhow::Result<Usage> {
        let charge = Charge { client: self.keys.sealing.keyed_hash(client.to_string().as_bytes()), cost };
        let (answer, answered) = oneshot::channel();
        let mut next = self.rates.0.lock().await;
        if next.waiting.is_empty() {
            tokio::spawn(Arc::clone(self).count_waiting(next.due));
        }
        next.waiting.push((charge, answer));
        drop(next);
        Ok(answered.await.context("counting the submission crashed")??)
    }

    async fn count_waiting(self: Arc<Self>, due: Instant) {
        tokio::time::sleep_until(due).await;
        let after = Batch { due: Instant::now() + PAUSE, waiting: Vec::new() };
        let Batch { waiting, .. } = std::mem::replace(&mut *self.rates.0.lock().await, after);
        let (charges, answers): (Vec<_>, Vec<_>) = waiting.into_iter().unzip();
        let usages = self.database.count_submissions(&charges).await.map_err(Arc::new);
        for (index, answer) in answers.into_iter().enumerate() {
            answer.send(usages.as_ref().map(|usages| usages[index]).map_err(Arc::clone)).ok();
        }
    }
}
