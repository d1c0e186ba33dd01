//! The workers, one for each lane, which claim jobs and keep their claims alive.

use std::time::Duration;

use futures_util::future::join_all;
use strum::IntoEnumIterator;
use tokio_util::sync::CancellationToken;

use super::attempt::{self, Process};
use super::handler::Context;
use super::periodic;
use crate::domain::jobs::{CLAIM_LIFETIME, ClaimedJob, Lane};

/// How often an idle worker looks for jobs that other processes have added.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// How often the idle worker for reanalysis looks for outdated reports.
const REANALYSIS_POLL_INTERVAL: Duration = Duration::from_secs(3);

/// Runs all background work until told to stop. A job that is running then goes back to the queue.
pub async fn run(context: &Context, stop: &CancellationToken) {
    let workers = Lane::iter().map(|lane| Worker { context, lane, stop }.run());
    tokio::join!(join_all(workers), stop.run_until_cancelled(periodic::run(context)));
}

/// Tries a job in the child process that was started for it. The parent keeps the claim and any lock.
pub async fn run_in_child(context: &Context, claimed: &ClaimedJob) -> anyhow::Result<()> {
    attempt::run(context, claimed, Process::Child).await
}

struct Worker<'w> {
    context: &'w Context,
    lane: Lane,
    stop: &'w CancellationToken,
}

impl Worker<'_> {
    async fn run(self) {
        while !self.stop.is_cancelled() {
            // It is made before the look at the queue, so that no job slips in between.
            let new_job = self.context.service.next_new_job();
            match self.work().await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => tracing::error!("the job queue failed: {error:#}"),
            }
            if self.lane == Lane::Reanalysis {
                self.stop.run_until_cancelled(tokio::time::sleep(REANALYSIS_POLL_INTERVAL)).await;
            } else {
                self.stop.run_until_cancelled(tokio::time::timeout(POLL_INTERVAL, new_job)).await;
            }
        }
    }

    /// Does the lane's next piece of work, and returns whether there was any.
    async fn work(&self) -> anyhow::Result<bool> {
        if self.lane.needs_bot_lock() {
            return self.run_next_job_under_lock().await;
        }
        if self.run_next_job().await? {
            return Ok(true);
        }
        // Outdated reports and issues are queued a batch at a time, whenever their lane runs empty.
        match self.lane {
            Lane::Reanalysis => self.context.service.enqueue_reanalyses().await,
            Lane::Inbox => self.context.service.enqueue_triages().await,
            _ => Ok(false),
        }
    }

    async fn run_next_job_under_lock(&self) -> anyhow::Result<bool> {
        let service = &self.context.service;
        if !service.has_due_job(self.lane).await? {
            return Ok(false);
        }
        let Some(_lock) = self.stop.run_until_cancelled(service.lock_bot()).await.transpose()? else {
            return Ok(false);
        };
        // The many threads of an upgrade must neither hold up deliveries nor use up the forge's rate limit.
        if self.lane == Lane::Upkeep && !service.is_bot_idle().await? {
            return Ok(false);
        }
        self.run_next_job().await
    }

    async fn run_next_job(&self) -> anyhow::Result<bool> {
        let service = &self.context.service;
        let Some(claimed) = service.claim_job(self.lane).await? else { return Ok(false) };
        let renewing = async {
            loop {
                tokio::time::sleep(CLAIM_LIFETIME / 4).await;
                // If this fails, the next renewal may still come in time.
                service.renew_claim(&claimed.claim).await.ok();
            }
        };
        let outcome = tokio::select! {
            outcome = attempt::run(self.context, &claimed, Process::Service) => Some(outcome),
            () = self.stop.cancelled() => None,
            () = renewing => None,
        };
        match outcome {
            Some(outcome) => outcome?,
            None => service.release_job(&claimed.claim).await?,
        }
        Ok(true)
    }
}
