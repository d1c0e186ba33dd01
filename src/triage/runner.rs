//! Runs the queue's jobs, and the expiry of what is kept for a time.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::Service;
use crate::store::is_outage;
use crate::store::jobs::{CLAIM, Job, Lane};

const MAX_FAILURES: i32 = 6;
/// A worker mostly dies for reasons that are not the job's, such as a deployment.
const MAX_CRASHES: i32 = 25;
const OUTAGE_PAUSE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_secs(1);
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
        stop.run_until_cancelled(expiry)
    );
}

async fn work(service: &Arc<Service>, lane: Lane, stop: &CancellationToken) {
    while !stop.is_cancelled() {
        let new_job = service.new_job.notified();
        let outcome = match service.database.claim_job(lane).await {
            Ok(Some(job)) => match stop.run_until_cancelled(run(service, &job, lane)).await {
                Some(outcome) => outcome.map(|()| true),
                None => service.database.release_job(&job, lane).await.map(|()| true).map_err(Into::into),
            },
            Ok(None) => Ok(false),
            Err(error) => Err(error.into()),
        };
        let has_worked =
            outcome.inspect_err(|error| tracing::error!("the job queue failed: {error:#}")).unwrap_or(false);
        if !has_worked {
            stop.run_until_cancelled(tokio::time::timeout(POLL, new_job)).await;
        }
    }
}

async fn run(service: &Arc<Service>, job: &Job, lane: Lane) -> anyhow::Result<()> {
    if job.failures >= MAX_FAILURES || job.crashes >= MAX_CRASHES {
        return service.give_up(job).await;
    }
    let renewing = async {
        loop {
            tokio::time::sleep(CLAIM / 4).await;
            service.database.renew_claim(job).await.ok();
        }
    };
    let outcome = tokio::select! {
        outcome = service.process(job, lane) => outcome,
        () = renewing => Ok(()),
    };
    if let Err(error) = outcome {
        // An outage is not the job's fault, however long it lasts.
        let (failures, delay) = match is_outage(&error) {
            true => (job.failures, OUTAGE_PAUSE),
            false => (job.failures + 1, Duration::from_secs(2 << job.failures)),
        };
        tracing::error!(failures, "a job failed: {error:#}");
        service.database.retry_job(job, failures, delay).await?;
    }
    Ok(())
}
