//! The job that looks a report up in its provider's source. It is queued when someone first opens the report.

use crate::domain::jobs::{Claim, Inspect};
use crate::jobs::handler::{Context, Handler};

impl Handler for Inspect {
    const ACTIVITY: &str = "reading the provider's source";
    const MAX_FAILURES: i32 = 3;

    async fn run(&self, context: &Context, _claim: &Claim) -> anyhow::Result<()> {
        context.bot.inspect(self).await
    }

    async fn give_up(&self, context: &Context, claim: &Claim) -> anyhow::Result<()> {
        context.service.give_up_inspection(self).await?;
        context.service.finish_job(claim).await
    }
}
