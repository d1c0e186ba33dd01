//! Notices that an issue has been deleted, without mistaking a passing 404 for that.

use std::collections::BTreeSet;
use std::time::Duration;

use reqwest::StatusCode;

use super::Bot;
use crate::domain::inbox::IssueState;
use crate::domain::threads::{Mode, Repository, Thread, ThreadState};
use crate::forge::{ForgeError, Issue, RepoClient};

/// How long a 404 has to last before it may mean that the issue is deleted.
const GRACE_PERIOD: Duration = Duration::from_mins(1);

impl Bot {
    /// Fetches a thread's issue. If that is gone for good, this deletes its text here and returns `None`.
    pub(super) async fn find_issue(
        &self,
        client: &RepoClient<'_>,
        thread: &mut Thread,
    ) -> anyhow::Result<Option<Issue>> {
        let number = thread.id.number;
        let error = match client.issue(number).await {
            Ok(issue) => {
                self.service.mark_issue_found(thread).await?;
                return Ok(Some(issue));
            }
            Err(error) => error,
        };
        let is_deleted = match error {
            // Gitea answers so for a deleted issue, but any forge may do so for a moment.
            ForgeError::Status(StatusCode::NOT_FOUND) => {
                self.service.mark_issue_missing(&thread.id, GRACE_PERIOD).await?
                    && listed_issues(client, number).await?.iter().all(|listed| listed.number != number)
            }
            _ => error.is_gone(),
        };
        if !is_deleted {
            return Err(error.into());
        }
        self.service.forget_deleted_issue(thread).await?;
        Ok(None)
    }

    /// Queues upkeep for each known issue that the repository no longer lists, since no delivery may have said so.
    ///
    /// The list also shows which issues are closed, in a repository that sends no deliveries too.
    pub(super) async fn enqueue_unlisted_issues(&self, repository: &Repository) -> anyhow::Result<()> {
        // A repository that was only imported has no mode, and is searched.
        if repository.mode == Some(Mode::Off) {
            return Ok(());
        }
        let mut numbers = self.service.mirrored_issues(&repository.name).await?;
        let Some(&oldest) = numbers.first() else { return Ok(()) };
        let client = self.client_for(repository).await?;
        if !client.has_token() {
            return Ok(());
        }
        let listed = listed_issues(&client, oldest).await?;
        self.service.update_issue_states(&repository.name, &listed).await?;
        let listed: BTreeSet<_> = listed.iter().map(|state| state.number).collect();
        numbers.retain(|number| !listed.contains(number));
        self.service.enqueue_upkeep(&repository.name, &numbers).await
    }
}

/// Returns the states of a repository's issues, from the newest back to at least `oldest`.
async fn listed_issues(client: &RepoClient<'_>, oldest: i64) -> Result<Vec<IssueState>, ForgeError> {
    let mut states = Vec::new();
    let mut next = Some(client.first_page(None));
    while let Some(path) = next {
        let page = client.issues(&path).await?;
        states.extend(page.items.iter().map(|issue| issue.state(&ThreadState::default())));
        if !page.items.is_empty() && page.items.iter().all(|issue| issue.number < oldest) {
            break;
        }
        next = page.next;
    }
    Ok(states)
}
