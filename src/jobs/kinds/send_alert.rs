//! The job that posts an alert to the webhook. One that is given up stays, for the history to show why.

use anyhow::Context as _;

use crate::domain::alerts::AlertDelivery;
use crate::domain::jobs::{Claim, SendAlert};
use crate::jobs::handler::{Context, Handler};

impl Handler for SendAlert {
    const ACTIVITY: &str = "sending this alert";
    /// The tries span about nine hours.
    const MAX_FAILURES: i32 = 15;

    async fn run(&self, context: &Context, _claim: &Claim) -> anyhow::Result<()> {
        let alert = context.service.alert(self.alert).await?;
        let Some(alert) = alert.filter(|alert| alert.delivery != AlertDelivery::Sent) else { return Ok(()) };
        let webhook = context.alert_webhook.as_ref().context("TFTRIAGE_ALERT_URL is not set")?;
        webhook.send(&alert.document(context.bot.base_url())).await?;
        context.service.mark_alert_sent(self.alert).await
    }
}
