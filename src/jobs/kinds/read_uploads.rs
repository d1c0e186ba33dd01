//! The job that reads a submission which was not analysed within its request.

use crate::domain::jobs::{Claim, ReadUploads};
use crate::jobs::handler::{Context, Handler};

impl Handler for ReadUploads {
    const ACTIVITY: &str = "reading these uploads";

    async fn run(&self, context: &Context, claim: &Claim) -> anyhow::Result<()> {
        context.service.read_uploads(self.report, claim).await
    }

    async fn give_up(&self, context: &Context, claim: &Claim) -> anyhow::Result<()> {
        context.service.give_up_uploads(self.report, claim).await
    }
}
