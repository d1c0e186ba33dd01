//! The job that works out what the inbox suggests about an issue.

use crate::domain::jobs::{Claim, TriageIssue};
use crate::jobs::handler::{Context, Handler};

impl Handler for TriageIssue {
    const ACTIVITY: &str = "triaging this issue";
    const MAX_FAILURES: i32 = 3;

    async fn run(&self, context: &Context, _claim: &Claim) -> anyhow::Result<()> {
        context.bot.triage(self.report).await
    }

    async fn give_up(&self, context: &Context, claim: &Claim) -> anyhow::Result<()> {
        context.service.give_up_triage(self.report).await?;
        context.service.finish_job(claim).await
    }
}
