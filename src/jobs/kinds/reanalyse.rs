//! The job that applies today's redactor and analyser to an older report.

use crate::domain::jobs::{Claim, Reanalyse};
use crate::jobs::handler::{Context, Handler};

impl Handler for Reanalyse {
    const ACTIVITY: &str = "analysing this report again";

    async fn run(&self, context: &Context, _claim: &Claim) -> anyhow::Result<()> {
        context.service.reanalyse(self.report).await?;
        Ok(())
    }

    async fn give_up(&self, context: &Context, claim: &Claim) -> anyhow::Result<()> {
        tracing::error!("a report could not be analysed again; `tftriage reanalyze` tries it and names it");
        context.service.give_up_reanalysis(self.report, claim).await
    }
}
