//! What each kind of job implements, and what it gets to work with.

use std::sync::Arc;
use std::time::Duration;

use super::AlertWebhook;
use crate::bot::Bot;
use crate::domain::jobs::Claim;
use crate::service::Service;

/// What jobs work with.
pub struct Context {
    pub service: Arc<Service>,
    pub bot: Arc<Bot>,
    pub alert_webhook: Option<AlertWebhook>,
}

/// The work of one kind of job. It is implemented for the kind's payload.
pub(super) trait Handler {
    /// What the job does, as in "… crashed the process".
    const ACTIVITY: &str;
    /// The number of errors after which the job is given up. The pause after each doubles, from two seconds.
    const MAX_FAILURES: i32 = 6;

    /// Does the work. It may be cut off at any point and run again, and its error must hold no report text.
    ///
    /// Work that must happen only once ends the job in its own transaction, with the claim.
    async fn run(&self, context: &Context, claim: &Claim) -> anyhow::Result<()>;

    /// Returns how long the whole lane must pause, if an error says that a rate limit is used up.
    fn rate_limit(_error: &anyhow::Error) -> Option<Duration> {
        None
    }

    /// Tidies up after the last try has failed. Unless this ends the job, it stays in the queue as failed.
    async fn give_up(&self, _context: &Context, _claim: &Claim) -> anyhow::Result<()> {
        Ok(())
    }
}
