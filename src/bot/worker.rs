//! Visits the threads that are due, one at a time, and looks for those whose deliveries were lost.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use chrono::{TimeDelta, Utc};
use reqwest::StatusCode;
use tokio_util::sync::CancellationToken;

use super::Bot;
use crate::forge::ForgeError;
use crate::jobs::isolation::{Exit, Task};
use crate::store::threads::Thread;
use crate::store::threads::repositories::{Repository, RepositoryName};

const MAX_TRIES: i32 = 9;
/// For a thread whose visit kills a process that does nothing else.
const MAX_TRIES_WITH_CRASH: i32 = 3;
/// The last resort, for a host that kills all of the service's processes whenever it kills one.
const MAX_INTERRUPTIONS: i32 = 25;
const POLL: Duration = Duration::from_secs(1);
const CATCH_UP_INTERVAL: Duration = Duration::from_mins(15);
/// The search for deleted issues reads a repository's whole list.
const DELETION_SEARCH_INTERVAL: Duration = Duration::from_hours(6);
/// For the difference between the forge's clock and this one.
const CLOCK_SLACK: TimeDelta = TimeDelta::minutes(1);

impl Bot {
    /// A visit may be cut off anywhere, since the next one starts from what the forge shows.
    pub async fn run(&self, stop: CancellationToken) {
        let visiting = async {
            loop {
                let has_worked = self
                    .visit_next()
                    .await
                    .inspect_err(|error| tracing::error!("the bot's queue failed: {error:#}"));
                if !has_worked.unwrap_or(false) {
                    tokio::time::timeout(POLL, self.summoned.notified()).await.ok();
                }
            }
        };
        let catching_up = async {
            let mut searched_at = HashMap::new();
            loop {
                for repository in self.service.database.repositories(None).await.unwrap_or_default() {
                    if let Err(error) = self.check_repository(&repository, &mut searched_at).await {
                        tracing::warn!(repository = %repository.name, "catching up failed: {error:#}");
                    }
                }
                tokio::time::sleep(CATCH_UP_INTERVAL).await;
            }
        };
        stop.run_until_cancelled(async { tokio::join!(visiting, catching_up) }).await;
    }

    async fn visit_next(&self) -> anyhow::Result<bool> {
        let database = &self.service.database;
        if !database.has_due_thread().await? {
            return Ok(false);
        }
        let turn = database.bots_turn().await?;
        let Some(thread) = database.next_thread(&turn).await? else { return Ok(false) };
        if thread.interruptions == 1 {
            self.try_visit(thread).await?;
        } else if thread.interruptions <= MAX_INTERRUPTIONS {
            self.try_visit_isolated(thread).await?;
        } else {
            database.leave_thread(&thread, Some("the service stopped during each try"), None).await?;
        }
        Ok(true)
    }

    async fn try_visit_isolated(&self, thread: Thread) -> anyhow::Result<()> {
        let task = Task::Visit { thread: Box::new(thread.clone()), base_url: self.base_url.clone() };
        let (error, max_tries) = match task.run_isolated().await {
            Exit::Finished | Exit::Stopped => return Ok(()),
            Exit::Failed => ("the process for this visit failed", MAX_TRIES),
            Exit::Crashed => ("reading this issue crashed the process", MAX_TRIES_WITH_CRASH),
        };
        let again_in = (thread.tries < max_tries).then(|| backoff(&thread));
        Ok(self.service.database.leave_thread(&thread, Some(error), again_in).await?)
    }

    /// Visits a thread once, in this process, and records how that went. It must be the bot's turn.
    pub async fn try_visit(&self, mut thread: Thread) -> anyhow::Result<()> {
        let database = &self.service.database;
        let Err(error) = self.visit(&mut thread).await else {
            return Ok(database.leave_thread(&thread, None, None).await?);
        };
        tracing::warn!(repository = %thread.repository, number = thread.number, tries = thread.tries, "a visit failed: {error:#}");
        let backoff = backoff(&thread);
        let (again_in, pause) = match error.downcast_ref() {
            Some(&ForgeError::RateLimited(wait)) => (wait, wait.max(backoff)),
            Some(ForgeError::Status(StatusCode::UNAUTHORIZED)) => {
                self.tokens.forget().await;
                (backoff, Duration::ZERO)
            }
            _ => (backoff, Duration::ZERO),
        };
        database
            .leave_thread(&thread, Some(&error.to_string()), (thread.tries < MAX_TRIES).then_some(again_in))
            .await?;
        // The turn is kept meanwhile, so that other processes wait too.
        tokio::time::sleep(pause).await;
        Ok(())
    }

    /// Makes up for lost deliveries. `searched_at` has when each repository was last searched for deleted issues.
    async fn check_repository(
        &self,
        repository: &Repository,
        searched_at: &mut HashMap<RepositoryName, Instant>,
    ) -> anyhow::Result<()> {
        // It is put back only on success, so that a search follows each outage of the forge.
        let recent_search =
            searched_at.remove(&repository.name).filter(|time| time.elapsed() < DELETION_SEARCH_INTERVAL);
        if repository.active_mode().is_some() {
            self.service.database.request_upkeep_of_outdated(&repository.name).await?;
            self.catch_up(repository).await?;
        }
        if recent_search.is_none() {
            self.look_for_deleted_issues(repository).await?;
        }
        searched_at.insert(repository.name.clone(), recent_search.unwrap_or_else(Instant::now));
        Ok(())
    }

    async fn catch_up(&self, repository: &Repository) -> anyhow::Result<()> {
        let (database, started) = (&self.service.database, Utc::now());
        let repo = self.repo(repository).await?;
        // No delivery need say that it has become private.
        if repo.about().await?.private {
            database.meet_repository(&repository.name, true, None, None).await?;
        }
        let mut next = Some(repo.first_page(Some(repository.caught_up_to - CLOCK_SLACK)));
        while let Some(page) = next {
            let issues;
            (issues, next) = repo.issues(&page).await?;
            for issue in issues {
                database.summon(&repository.name, issue.number, Some(issue.updated_at)).await?;
            }
        }
        Ok(database.mark_caught_up(&repository.name, started).await?)
    }
}

fn backoff(thread: &Thread) -> Duration {
    Duration::from_secs(1 << thread.tries.clamp(1, MAX_TRIES))
}
