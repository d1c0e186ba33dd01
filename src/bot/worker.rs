//! Visits the threads that are due, one at a time, and looks for those whose deliveries were lost.

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use reqwest::StatusCode;
use tokio_util::sync::CancellationToken;

use super::Bot;
use super::forge::ForgeError;
use crate::store::repositories::{Mode, Repository};

const MAX_TRIES: i32 = 9;
const POLL: Duration = Duration::from_secs(1);
const CATCH_UP_INTERVAL: Duration = Duration::from_mins(15);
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
            loop {
                for repository in self.service.database.repositories(None).await.unwrap_or_default() {
                    if let Err(error) = self.catch_up(&repository).await {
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
        let Some(mut thread) = database.next_thread(&turn).await? else { return Ok(false) };
        let visited = match thread.tries {
            ..=MAX_TRIES => self.visit(&mut thread).await,
            _ => Err(anyhow::anyhow!("the service stopped during each try")),
        };
        let Err(error) = visited else {
            database.leave_thread(&thread, None, None).await?;
            return Ok(true);
        };
        tracing::warn!(repository = %thread.repository, number = thread.number, tries = thread.tries, "a visit failed: {error:#}");
        let backoff = Duration::from_secs(1 << thread.tries.clamp(1, MAX_TRIES));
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
        Ok(true)
    }

    async fn catch_up(&self, repository: &Repository) -> anyhow::Result<()> {
        if repository.mode <= Some(Mode::Off) {
            return Ok(());
        }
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
