//! Looks for issues that changed or were deleted without a delivery.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use chrono::{TimeDelta, Utc};

use super::Bot;
use crate::domain::threads::{Repository, RepositoryName, ThreadId};

/// The time between two searches for deleted issues, each of which reads a repository's whole list.
const DELETION_SEARCH_INTERVAL: Duration = Duration::from_hours(6);
/// The allowance for the difference between the forge's clock and this one.
const CLOCK_SLACK: TimeDelta = TimeDelta::minutes(1);

/// When this process last searched each repository for deleted issues.
#[derive(Default)]
pub struct DeletionSearches(HashMap<RepositoryName, Instant>);

impl Bot {
    /// Queues the visits that lost deliveries would have caused, in every repository. Errors are logged.
    pub async fn catch_up(&self, searches: &mut DeletionSearches) {
        let repositories = match self.service.repositories().await {
            Ok(repositories) => repositories,
            Err(error) => return tracing::warn!("catching up failed: {error:#}"),
        };
        for repository in repositories {
            // The time is put back only on success, so that a search follows each outage of the forge.
            let last_search = searches.0.remove(&repository.name);
            match self.catch_up_on(&repository, last_search).await {
                Ok(searched_at) => _ = searches.0.insert(repository.name, searched_at),
                Err(error) => tracing::warn!(repository = %repository.name, "catching up failed: {error:#}"),
            }
        }
    }

    /// Catches up on one repository, and returns the time of its latest search for deleted issues.
    async fn catch_up_on(
        &self,
        repository: &Repository,
        last_search: Option<Instant>,
    ) -> anyhow::Result<Instant> {
        let may_read = repository.effective_mode().may_read();
        let is_only_imported = repository.mode.is_none() && repository.forge_id.is_some();
        // No delivery need say that the repository has become private.
        if (may_read || is_only_imported)
            && self.check_access(&self.client_for(repository).await?, repository).await?.private
        {
            self.service.record_repository(&repository.name, true).await?;
        }
        if may_read {
            self.service.enqueue_outdated_comments(&repository.name).await?;
            self.enqueue_changed_issues(repository).await?;
        }
        match last_search {
            Some(time) if time.elapsed() < DELETION_SEARCH_INTERVAL => Ok(time),
            _ => {
                self.enqueue_unlisted_issues(repository).await?;
                Ok(Instant::now())
            }
        }
    }

    async fn enqueue_changed_issues(&self, repository: &Repository) -> anyhow::Result<()> {
        let started = Utc::now();
        let client = self.client_for(repository).await?;
        let mut next = Some(client.first_page(Some(repository.caught_up_to - CLOCK_SLACK)));
        while let Some(path) = next {
            let page = client.issues(&path).await?;
            for issue in page.items {
                let id = ThreadId::new(&repository.name, issue.number);
                self.service.enqueue_changed_thread(&id, issue.updated_at).await?;
            }
            next = page.next;
        }
        self.service.mark_caught_up(&repository.name, started).await
    }
}
