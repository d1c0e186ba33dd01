//! Keeps the inbox in step with the tracker.

use crate::domain::ReportId;
use crate::domain::inbox::IssueState;
use crate::domain::threads::RepositoryName;
use crate::service::Service;

impl Service {
    /// Adds the issue that a report follows to the inbox, or updates its state.
    pub async fn record_issue(
        &self,
        report: ReportId,
        repository: &RepositoryName,
        state: IssueState,
    ) -> anyhow::Result<()> {
        Ok(self.database.record_issue(report, repository, state).await?)
    }

    /// Updates the states of those of a repository's issues that are stored.
    pub async fn update_issue_states(
        &self,
        repository: &RepositoryName,
        states: &[IssueState],
    ) -> anyhow::Result<()> {
        Ok(self.database.update_issue_states(repository, states).await?)
    }

    /// Has the open issues after one that was stored late compared with it.
    pub async fn outdate_issues_after(&self, repository: &RepositoryName, number: i64) -> anyhow::Result<()> {
        Ok(self.database.outdate_issues_after(repository, number).await?)
    }
}
