//! Runs the queue's jobs, and the expiry of what is kept for a time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::isolation::{Exit, Task};
use crate::service::Service;
use crate::store::jobs::{CLAIM, Job, Lane};
use crate::store::{is_certain_outage, is_outage};

const MAX_FAILURES: i32 = 6;
/// With the try that was interrupted before these, an input that kills its process gets three.
const MAX_CRASHES: i32 = 2;
/// The last resort, for a host that kills all of the service's processes whenever it kills one.
const MAX_INTERRUPTIONS: i32 = 25;
const CRASH_PAUSE: Duration = Duration::from_secs(2);
const OUTAGE_PAUSE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_secs(1);
const REANALYSIS_POLL: Duration = Duration::from_secs(3);
const SUMMARY_INTERVAL: Duration = Duration::from_secs(2);
const SUMMARIES_AT_A_TIME: i64 = 100;
const EXPIRY_INTERVAL: Duration = Duration::from_secs(60);

/// Returns once told to stop. A job that is running then goes back to the queue.
pub async fn run_jobs(service: Arc<Service>, stop: CancellationToken) {
    let expiry = async {
        loop {
            service.expire().await;
            tokio::time::sleep(EXPIRY_INTERVAL).await;
        }
    };
    let summaries = async {
        loop {
            tokio::time::sleep(SUMMARY_INTERVAL).await;
            if let Err(error) = service.database.refresh_some_summaries(Some(SUMMARIES_AT_A_TIME)).await {
                tracing::error!("the groups' figures could not be refreshed: {error}");
            }
            if let Err(error) = service.database.merge_new_words().await {
                tracing::error!("the index of words could not be tidied: {error}");
            }
        }
    };
    tokio::join!(
        stop.run_until_cancelled(summaries),
        work(&service, Lane::Small, &stop),
        work(&service, Lane::Large, &stop),
        work(&service, Lane::Reanalysis, &stop),
        stop.run_until_cancelled(expiry)
    );
}

async fn work(service: &Arc<Service>, lane: Lane, stop: &CancellationToken) {
    while !stop.is_cancelled() {
        let new_job = service.new_job.notified();
        let outcome = match service.database.claim_job(lane).await {
            Ok(Some(job)) => match stop.run_until_cancelled(run(service, job)).await {
                Some(outcome) => outcome.map(|()| true),
                None => service.database.release_job(&job, lane).await.map(|()| true).map_err(Into::into),
            },
            Ok(None) if lane == Lane::Reanalysis => {
                service.database.enqueue_reanalyses().await.map_err(Into::into)
            }
            Ok(None) => Ok(false),
            Err(error) => Err(error.into()),
        };
        let has_worked =
            outcome.inspect_err(|error| tracing::error!("the job queue failed: {error:#}")).unwrap_or(false);
        if has_worked {
            continue;
        }
        if lane == Lane::Reanalysis {
            stop.run_until_cancelled(tokio::time::sleep(REANALYSIS_POLL)).await;
        } else {
            stop.run_until_cancelled(tokio::time::timeout(POLL, new_job)).await;
        }
    }
}

/// Gives a claimed job its next try, or gives up on it.
async fn run(service: &Arc<Service>, job: Job) -> anyhow::Result<()> {
    if job.failures >= MAX_FAILURES || job.crashes >= MAX_CRASHES || job.interruptions >= MAX_INTERRUPTIONS {
        return match job.lane {
            Lane::Small | Lane::Large => service.give_up(&job).await,
            Lane::Reanalysis => service.give_up_reanalysis(&job).await,
        };
    }
    let renewing = async {
        loop {
            tokio::time::sleep(CLAIM / 4).await;
            service.database.renew_claim(&job).await.ok();
        }
    };
    let trying = async {
        if job.interruptions == 0 { service.try_job(job).await } else { service.try_job_isolated(job).await }
    };
    tokio::select! {
        outcome = trying => outcome,
        () = renewing => Ok(()),
    }
}

impl Service {
    /// Tries a claimed job once, in this process. If that fails, the job goes back to the queue.
    pub async fn try_job(self: &Arc<Self>, job: Job) -> anyhow::Result<()> {
        let started = Instant::now();
        let outcome = match job.lane {
            Lane::Small | Lane::Large => self.process(&job, job.lane).await,
            Lane::Reanalysis => self.run_reanalysis(&job).await,
        };
        let Err(error) = outcome else { return Ok(()) };
        tracing::error!(earlier_failures = job.failures, "a job failed: {error:#}");
        // A statement timeout or one bad blob looks like an outage, but the storage answers all the same.
        let was_outage =
            is_certain_outage(&error) || is_outage(&error) && !self.has_storage_worked_since(started).await;
        self.retry_after_error(job, was_outage).await
    }

    async fn try_job_isolated(&self, mut job: Job) -> anyhow::Result<()> {
        let started = Instant::now();
        match Task::Job(job).run_isolated().await {
            Exit::Finished => Ok(()),
            Exit::Failed => self.retry_after_error(job, !self.has_storage_worked_since(started).await).await,
            Exit::Stopped => Ok(self.database.retry_job(&job, POLL).await?),
            Exit::Crashed => {
                job.crashes += 1;
                Ok(self.database.retry_job(&job, CRASH_PAUSE).await?)
            }
        }
    }

    async fn retry_after_error(&self, mut job: Job, was_outage: bool) -> anyhow::Result<()> {
        // An outage is not the job's fault, however long it lasts.
        if was_outage {
            return Ok(self.database.retry_job(&job, OUTAGE_PAUSE).await?);
        }
        let delay = Duration::from_secs(2 << job.failures);
        job.failures += 1;
        Ok(self.database.retry_job(&job, delay).await?)
    }

    async fn has_storage_worked_since(&self, start: Instant) -> bool {
        !self.capacity.is_disk_full()
            && self.database.has_been_up_for(start.elapsed()).await
            && self.blobs.is_reachable().await
    }
}
