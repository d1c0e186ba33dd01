//! The job queue, as the runner uses it.

use std::time::{Duration, Instant};

use tokio::sync::futures::Notified;

use super::Service;
use crate::domain::jobs::{Claim, ClaimedJob, Job, Lane, RetryReason};
use crate::store::{is_certain_outage, is_outage};

impl Service {
    /// Returns a future that completes when this process next adds a job.
    pub fn next_new_job(&self) -> Notified<'_> {
        self.new_job.notified()
    }

    /// Adds a job, unless one for the same work is waiting or running.
    pub(super) async fn enqueue_once(&self, job: &Job, lane: Lane) -> anyhow::Result<()> {
        if self.database.enqueue_once(job, lane).await? {
            self.new_job.notify_waiters();
        }
        Ok(())
    }

    /// Returns whether a lane has a job to claim.
    pub async fn has_due_job(&self, lane: Lane) -> anyhow::Result<bool> {
        Ok(self.database.has_due_job(lane).await?)
    }

    /// Claims the job that has been due longest in a lane.
    pub async fn claim_job(&self, lane: Lane) -> anyhow::Result<Option<ClaimedJob>> {
        Ok(self.database.claim_job(lane).await?)
    }

    /// Keeps a claim from running out.
    pub async fn renew_claim(&self, claim: &Claim) -> anyhow::Result<()> {
        Ok(self.database.renew_claim(claim).await?)
    }

    /// Ends a job that is done. Like the methods below, it does nothing if the claim has already ended.
    pub async fn finish_job(&self, claim: &Claim) -> anyhow::Result<()> {
        Ok(self.database.finish_job(claim).await?)
    }

    /// Gives a job back for another try after a delay.
    pub async fn retry_job(
        &self,
        claim: &Claim,
        reason: RetryReason<'_>,
        delay: Duration,
    ) -> anyhow::Result<()> {
        Ok(self.database.retry_job(claim, reason, delay).await?)
    }

    /// Keeps a job as failed until it is asked for again. Without an error, that of its last try stays.
    pub async fn fail_job(&self, claim: &Claim, error: Option<&str>) -> anyhow::Result<()> {
        Ok(self.database.fail_job(claim, error).await?)
    }

    /// Gives a job back at no cost to it.
    pub async fn release_job(&self, claim: &Claim) -> anyhow::Result<()> {
        Ok(self.database.release_job(claim, None).await?)
    }

    /// Returns whether an outage of the storage caused the error of some work that began at `start`.
    pub async fn was_outage(&self, error: &anyhow::Error, start: Instant) -> bool {
        // A statement timeout or one bad blob looks like an outage, but the storage answers all the same.
        is_certain_outage(error) || is_outage(error) && !self.has_storage_worked_since(start).await
    }

    /// Returns whether the disk has room, the blob store answers, and Postgres has been up since `start`.
    pub async fn has_storage_worked_since(&self, start: Instant) -> bool {
        !self.capacity.is_disk_full()
            && self.database.has_been_up_for(start.elapsed()).await
            && self.blobs.is_reachable().await
    }
}
