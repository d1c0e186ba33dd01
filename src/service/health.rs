//! What operators watch: whether the service is ready, and how much work waits.

use super::{Service, ServiceError};
use crate::store::jobs::Queue;

/// The work that waits.
pub struct Backlog {
    pub queues: Vec<Queue>,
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
        Ok(Backlog {
            queues: self.database.queues().await?,
            outdated_reports: self.database.outdated_report_count().await?,
        })
    }
}
