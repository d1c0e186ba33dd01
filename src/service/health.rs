//! What operators watch: whether the service is ready, and how much work waits.

use super::{Service, ServiceError};
use crate::domain::jobs::{Lane, QueueSize};

/// The queues that the metrics show, each with its label and its lanes.
const QUEUES: [(&str, &[Lane]); 6] = [
    ("small", &[Lane::Small]),
    ("large", &[Lane::Large]),
    ("bot", &[Lane::Bot, Lane::Upkeep]),
    ("source", &[Lane::Fetches, Lane::Inspections]),
    ("inbox", &[Lane::Inbox]),
    ("alerts", &[Lane::Alerts]),
];

/// The work that waits.
pub struct Backlog {
    /// The size of each queue, with its label.
    pub queues: Vec<(&'static str, QueueSize)>,
    /// The number of reports that an older analyser made.
    pub outdated_reports: i64,
}

impl Service {
    /// Returns whether the database answers.
    pub async fn is_ready(&self) -> bool {
        self.database.is_reachable().await
    }

    /// Measures the work that waits.
    pub async fn backlog(&self) -> Result<Backlog, ServiceError> {
        let mut queues = Vec::new();
        for (label, lanes) in QUEUES {
            queues.push((label, self.database.queue_size(lanes).await?));
        }
        Ok(Backlog { queues, outdated_reports: self.database.outdated_report_count().await? })
    }
}
