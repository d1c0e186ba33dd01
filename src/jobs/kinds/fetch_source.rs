//! The job that fetches a provider's repository. A fetch that fails is recorded, and the next is made in its turn.

use crate::domain::jobs::{Claim, FetchSource};
use crate::jobs::handler::{Context, Handler};

impl Handler for FetchSource {
    const ACTIVITY: &str = "fetching this repository";
    const MAX_FAILURES: i32 = 3;

    async fn run(&self, context: &Context, _claim: &Claim) -> anyhow::Result<()> {
        context.bot.fetch_source(&self.provider).await
    }

    async fn give_up(&self, context: &Context, claim: &Claim) -> anyhow::Result<()> {
        if let Some(source) = context.service.source(&self.provider).await? {
            context
                .service
                .record_failed_fetch(&source, "The service failed to read it. Its log says why.")
                .await?;
        }
        context.service.finish_job(claim).await
    }
}
