//! Loads and stores what the bot knows of a thread, and forgets it when the issue is deleted.

use std::time::Duration;

use crate::domain::ReportId;
use crate::domain::threads::{IssueLink, RepositoryName, Thread, ThreadId};
use crate::service::Service;

impl Service {
    /// Returns a thread of a known repository, and adds it first if it is new.
    pub async fn ensure_thread(&self, id: &ThreadId) -> anyhow::Result<Thread> {
        Ok(self.database.ensure_thread(id).await?)
    }

    /// Stores a thread's state and its `updated_at`.
    pub async fn save_thread(&self, thread: &Thread) -> anyhow::Result<()> {
        Ok(self.database.save_thread(thread).await?)
    }

    /// Deletes a thread that has turned out to be no issue.
    pub async fn delete_thread(&self, id: &ThreadId) -> anyhow::Result<()> {
        Ok(self.database.delete_thread(id).await?)
    }

    /// Returns a hash for a thread's state. It is keyed, so it cannot confirm a guess at a secret in the content.
    pub fn keyed_hash(&self, content: &[u8]) -> String {
        self.keys.sealing.keyed_hash(content)
    }

    /// Links an issue to the groups of these findings of its report, and to no others. A maintainer's link wins.
    pub async fn link_issue(
        &self,
        report: ReportId,
        issue: &IssueLink<'_>,
        fingerprints: &[&str],
    ) -> anyhow::Result<()> {
        Ok(self.database.link_issue(report, issue, fingerprints).await?)
    }

    /// Records which other reports the bot's comment draws on, so that a change to one of them outdates it.
    pub async fn set_linked_reports(&self, id: &ThreadId, reports: &[ReportId]) -> anyhow::Result<()> {
        Ok(self.database.set_linked_reports(id, reports).await?)
    }

    /// Records that the comment is up to date, unless it has been outdated again since the thread was loaded.
    pub async fn mark_comment_current(&self, thread: &Thread) -> anyhow::Result<()> {
        Ok(self.database.mark_comment_current(thread).await?)
    }

    /// Lets a thread get a report again after a maintainer deleted its report.
    pub async fn allow_report(&self, thread: &mut Thread) -> anyhow::Result<()> {
        self.database.allow_report(&thread.id).await?;
        thread.is_report_deleted = false;
        Ok(())
    }

    /// Lists the numbers of a repository's issues whose text is kept here, in ascending order.
    pub async fn mirrored_issues(&self, repository: &RepositoryName) -> anyhow::Result<Vec<i64>> {
        Ok(self.database.mirrored_issues(repository).await?)
    }

    /// Records that the forge does not find an issue. Returns whether that has lasted for the grace period.
    pub async fn mark_issue_missing(&self, id: &ThreadId, grace_period: Duration) -> anyhow::Result<bool> {
        Ok(self.database.mark_missing(id, grace_period).await?)
    }

    /// Records that the forge has found a thread's issue.
    pub async fn mark_issue_found(&self, thread: &Thread) -> anyhow::Result<()> {
        if thread.deleted_if_missing_at.is_some() {
            self.database.mark_found(&thread.id).await?;
        }
        Ok(())
    }

    /// Deletes the report and all other text of an issue that was deleted on the forge.
    pub async fn forget_deleted_issue(&self, thread: &mut Thread) -> anyhow::Result<()> {
        if let Some(report) = thread.report_id {
            self.erase_report(report, "the forge").await?;
        }
        thread.state.forget_text();
        Ok(self.database.mark_issue_deleted(thread).await?)
    }
}
