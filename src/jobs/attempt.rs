//! One try of a claimed job: where it runs, what counts against the job, and when the job is given up.

use std::time::{Duration, Instant};

use super::handler::{Context, Handler};
use super::isolation::{ChildTask, Exit};
use crate::domain::jobs::{Claim, ClaimedJob, Job, RetryReason};

/// The number of dead child processes after which a job is given up.
const MAX_CRASHES: i32 = 2;
/// The last resort, for a host that kills all of the service's processes whenever it kills one.
const MAX_INTERRUPTIONS: i32 = 25;
const CRASH_PAUSE: Duration = Duration::from_secs(2);
const OUTAGE_PAUSE: Duration = Duration::from_secs(5);
const STOP_PAUSE: Duration = Duration::from_secs(1);

/// The process that makes a try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Process {
    /// The service, which has just claimed the job.
    Service,
    /// A child that the service has started for this job alone.
    Child,
}

/// Gives a claimed job its next try and records how that went, or gives the job up.
pub(super) async fn run(context: &Context, claimed: &ClaimedJob, process: Process) -> anyhow::Result<()> {
    let attempt = Attempt { context, job: &claimed.job, claim: &claimed.claim, process };
    match &claimed.job {
        Job::ReadUploads(handler) => attempt.run(handler).await,
        Job::Reanalyse(handler) => attempt.run(handler).await,
        Job::VisitThread(handler) => attempt.run(handler).await,
        Job::FetchSource(handler) => attempt.run(handler).await,
        Job::Inspect(handler) => attempt.run(handler).await,
        Job::TriageIssue(handler) => attempt.run(handler).await,
        Job::SendAlert(handler) => attempt.run(handler).await,
    }
}

struct Attempt<'a> {
    context: &'a Context,
    job: &'a Job,
    claim: &'a Claim,
    process: Process,
}

impl Attempt<'_> {
    async fn run<H: Handler>(&self, handler: &H) -> anyhow::Result<()> {
        let claim = self.claim;
        if claim.failures >= H::MAX_FAILURES || claim.crashes >= MAX_CRASHES {
            self.give_up(handler, None).await
        } else if claim.interruptions >= MAX_INTERRUPTIONS {
            self.give_up(handler, Some("the service stopped during each try")).await
        } else if claim.interruptions > 0 && self.process == Process::Service {
            self.run_isolated::<H>().await
        } else {
            self.run_here(handler).await
        }
    }

    async fn give_up(&self, handler: &impl Handler, error: Option<&str>) -> anyhow::Result<()> {
        handler.give_up(self.context, self.claim).await?;
        self.context.service.fail_job(self.claim, error).await
    }

    async fn run_here<H: Handler>(&self, handler: &H) -> anyhow::Result<()> {
        let (service, started) = (&self.context.service, Instant::now());
        let Err(error) = handler.run(self.context, self.claim).await else {
            return service.finish_job(self.claim).await;
        };
        tracing::error!(job = H::ACTIVITY, earlier_failures = self.claim.failures, "a job failed: {error:#}");
        if service.was_outage(&error, started).await {
            return self.retry(RetryReason::Blameless, OUTAGE_PAUSE).await;
        }
        let Some(wait) = H::rate_limit(&error) else {
            return self.retry_after_failure::<H>(&error.to_string(), self.backoff()).await;
        };
        self.retry_after_failure::<H>(&error.to_string(), wait).await?;
        // A worker that holds the bot's lock keeps it meanwhile, so the other processes wait too.
        tokio::time::sleep(wait.max(self.backoff())).await;
        Ok(())
    }

    async fn run_isolated<H: Handler>(&self) -> anyhow::Result<()> {
        let started = Instant::now();
        let task = ChildTask {
            claimed: ClaimedJob { job: self.job.clone(), claim: *self.claim },
            base_url: self.context.bot.base_url().to_owned(),
        };
        match task.run().await {
            Exit::Finished => Ok(()),
            Exit::Stopped => self.retry(RetryReason::Blameless, STOP_PAUSE).await,
            Exit::Failed if self.context.service.has_storage_worked_since(started).await => {
                let error = format!("the process for {} failed", H::ACTIVITY);
                self.retry_after_failure::<H>(&error, self.backoff()).await
            }
            Exit::Failed => self.retry(RetryReason::Blameless, OUTAGE_PAUSE).await,
            Exit::Crashed => {
                let error = format!("{} crashed the process", H::ACTIVITY);
                let is_last = self.claim.crashes + 1 >= MAX_CRASHES;
                self.retry(RetryReason::Crash(&error), if is_last { Duration::ZERO } else { CRASH_PAUSE })
                    .await
            }
        }
    }

    async fn retry_after_failure<H: Handler>(&self, error: &str, delay: Duration) -> anyhow::Result<()> {
        // After the last try, the next claim only gives the job up, and need not wait.
        let is_last = self.claim.failures + 1 >= H::MAX_FAILURES;
        self.retry(RetryReason::Failure(error), if is_last { Duration::ZERO } else { delay }).await
    }

    async fn retry(&self, reason: RetryReason<'_>, delay: Duration) -> anyhow::Result<()> {
        self.context.service.retry_job(self.claim, reason, delay).await
    }

    /// Returns the pause after a failure of this try.
    fn backoff(&self) -> Duration {
        Duration::from_secs(2 << self.claim.failures)
    }
}
