//! Noticing that an issue has been deleted, and not mistaking a passing 404 for that.

use std::collections::BTreeSet;
use std::time::Duration;

use reqwest::StatusCode;

use super::Bot;
use crate::forge::{ForgeError, Issue, Repo};
use crate::store::threads::Thread;
use crate::store::threads::repositories::{Mode, Repository};

/// How long a 404 has to last before it may mean that the issue is deleted.
const PATIENCE: Duration = Duration::from_mins(1);

impl Bot {
    /// Fetches a thread's issue. If that is gone for good, its text is deleted here and this gives `None`.
    pub(super) async fn find_issue(
        &self,
        repo: &Repo<'_>,
        thread: &mut Thread,
    ) -> anyhow::Result<Option<Issue>> {
        let database = &self.service.database;
        let error = match repo.issue(thread.number).await {
            Ok(issue) => {
                if thread.deleted_if_missing_at.is_some() {
                    database.mark_found(thread).await?;
                }
                return Ok(Some(issue));
            }
            Err(error) => error,
        };
        let is_deleted = match error {
            // Gitea answers so for a deleted issue, but any forge may do so for a moment.
            ForgeError::Status(StatusCode::NOT_FOUND) => {
                database.mark_missing(&thread.repository, thread.number, PATIENCE).await?
                    && !listed_issues(repo, thread.number).await?.contains(&thread.number)
            }
            _ => error.is_gone(),
        };
        if !is_deleted {
            return Err(error.into());
        }
        if let Some(report) = thread.report_id {
            self.service.delete(report, "the forge").await?;
        }
        thread.memory.forget_text();
        database.mark_issue_deleted(thread).await?;
        Ok(None)
    }

    /// Has each known issue visited that the repository no longer lists, since no delivery may have said so.
    pub(super) async fn look_for_deleted_issues(&self, repository: &Repository) -> anyhow::Result<()> {
        if repository.mode == Some(Mode::Off) {
            return Ok(());
        }
        let database = &self.service.database;
        let mut numbers = database.mirrored_issues(&repository.name).await?;
        let Some(&oldest) = numbers.first() else { return Ok(()) };
        let repo = self.repo(repository).await?;
        if repo.token.is_none() {
            return Ok(());
        }
        let listed = listed_issues(&repo, oldest).await?;
        numbers.retain(|number| !listed.contains(number));
        Ok(database.request_upkeep(&repository.name, &numbers).await?)
    }
}

/// The numbers of a repository's issues, from the newest back to at least this one.
async fn listed_issues(repo: &Repo<'_>, oldest: i64) -> Result<BTreeSet<i64>, ForgeError> {
    let mut numbers = BTreeSet::new();
    let mut next = Some(repo.first_page(None));
    while let Some(page) = next {
        let issues;
        (issues, next) = repo.issues(&page).await?;
        numbers.extend(issues.iter().map(|issue| issue.number));
        if !issues.is_empty() && issues.iter().all(|issue| issue.number < oldest) {
            break;
        }
    }
    Ok(numbers)
}
