//! The job that has the bot visit an issue. One that is given up stays, for the bot's page to show and retry.

use std::time::Duration;

use crate::bot::{self, VisitOptions};
use crate::domain::jobs::{Claim, VisitThread};
use crate::jobs::handler::{Context, Handler};

/// The number of tries that may fail for a linked file. The next one goes on without it.
const TRIES_FOR_LINKED_FILES: i32 = 2;

impl Handler for VisitThread {
    const ACTIVITY: &str = "reading this issue";
    const MAX_FAILURES: i32 = 9;

    async fn run(&self, context: &Context, claim: &Claim) -> anyhow::Result<()> {
        let options =
            VisitOptions { scope: self.scope, waits_for_files: claim.failures < TRIES_FOR_LINKED_FILES };
        // The page lists only visited threads, and this visit may kill the process.
        context.service.mark_visited(&self.thread).await?;
        let outcome = context.bot.visit(&self.thread, options).await;
        if outcome.is_err() {
            tracing::warn!(repository = %self.thread.repository, number = self.thread.number, "a visit failed");
        }
        context.service.mark_visited(&self.thread).await?;
        outcome
    }

    fn rate_limit(error: &anyhow::Error) -> Option<Duration> {
        bot::rate_limit(error)
    }
}
