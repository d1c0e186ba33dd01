//! What maintainers see of the inbox.

use crate::domain::ReportId;
use crate::domain::access::Maintainer;
use crate::domain::inbox::{InboxIssue, Queue, QueueCount};
use crate::domain::threads::RepositoryName;
use crate::service::{Service, ServiceError};

const PAGE_SIZE: usize = 50;

/// One page of issues, and the cursor of the next if there is one.
pub struct IssuePage {
    pub issues: Vec<InboxIssue>,
    pub next: Option<i64>,
}

impl Service {
    /// Returns the issue that a report follows, if there is one. It is for maintainers and the bot.
    pub async fn inbox_issue(&self, report: ReportId) -> anyhow::Result<Option<InboxIssue>> {
        Ok(self.database.inbox_issues(&[report]).await?.pop())
    }

    /// Counts the issues in each queue, of one repository or of all.
    pub async fn queue_counts(
        &self,
        repository: Option<&RepositoryName>,
        _: &Maintainer,
    ) -> Result<Vec<QueueCount>, ServiceError> {
        Ok(self.database.queue_counts(repository).await?)
    }

    /// Counts the issues that are stored and in no queue yet.
    pub async fn untriaged_count(&self, _: &Maintainer) -> Result<i64, ServiceError> {
        Ok(self.database.untriaged_count().await?)
    }

    /// Returns a page of a queue, the newest issue first. Without a queue, it lists those that were decided last.
    pub async fn list_issues(
        &self,
        queue: Option<Queue>,
        repository: Option<&RepositoryName>,
        cursor: Option<i64>,
        _: &Maintainer,
    ) -> Result<IssuePage, ServiceError> {
        let limit = PAGE_SIZE as i64 + 1;
        let rows = match queue {
            Some(queue) => self.database.list_queue(queue, repository, cursor, limit).await?,
            None => self.database.list_decided(repository, cursor, limit).await?,
        };
        let next = (rows.len() > PAGE_SIZE).then(|| rows[PAGE_SIZE - 1].cursor);
        let reports: Vec<_> = rows.iter().take(PAGE_SIZE).map(|row| row.report).collect();
        Ok(IssuePage { issues: self.database.inbox_issues(&reports).await?, next })
    }
}
