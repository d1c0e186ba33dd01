//! Asks for the bot's visits, and paces them.

use std::time::Duration;

use chrono::{DateTime, Utc};

use crate::domain::jobs::Lane;
use crate::domain::threads::{RepositoryName, ThreadId};
use crate::service::Service;
use crate::store::AdvisoryLock;

/// How long after its last visit the bot counts as idle.
const IDLE_AFTER: Duration = Duration::from_secs(3);

impl Service {
    /// Queues a full visit to a thread. If one is under way, another follows it.
    pub async fn enqueue_thread(&self, id: &ThreadId) -> anyhow::Result<()> {
        self.database.enqueue_thread(id, None).await?;
        self.new_job.notify_waiters();
        Ok(())
    }

    /// Queues a full visit to a thread, unless it has had one since the issue changed.
    pub async fn enqueue_changed_thread(
        &self,
        id: &ThreadId,
        changed_at: DateTime<Utc>,
    ) -> anyhow::Result<()> {
        Ok(self.database.enqueue_thread(id, Some(changed_at)).await?)
    }

    /// Queues a visit for upkeep to each of these issues.
    pub async fn enqueue_upkeep(&self, repository: &RepositoryName, numbers: &[i64]) -> anyhow::Result<()> {
        Ok(self.database.enqueue_upkeep(repository, numbers).await?)
    }

    /// Queues upkeep for the threads whose comments were outdated while the bot was off.
    pub async fn enqueue_outdated_comments(&self, repository: &RepositoryName) -> anyhow::Result<()> {
        Ok(self.database.enqueue_outdated_comments(repository).await?)
    }

    /// Waits for the lock that lets one process at a time work on threads and write to the forge.
    pub async fn lock_bot(&self) -> anyhow::Result<AdvisoryLock> {
        Ok(self.database.lock_bot().await?)
    }

    /// Records that the bot is at a thread now.
    pub async fn mark_visited(&self, id: &ThreadId) -> anyhow::Result<()> {
        Ok(self.database.mark_visited(id).await?)
    }

    /// Returns whether no full visit is due, and the bot has been at no thread for a few seconds.
    pub async fn is_bot_idle(&self) -> anyhow::Result<bool> {
        Ok(!self.database.has_due_job(Lane::Bot).await?
            && !self.database.has_visited_within(IDLE_AFTER).await?)
    }
}
