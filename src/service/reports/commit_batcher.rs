//! Stores the reports that were analysed within their requests.
//!
//! Those that come while a transaction is under way share the next one. So a lone report does not
//! wait, and each costs less the more there are.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Context;
use chrono::{DateTime, Utc};
use tokio::sync::{Mutex, Semaphore, oneshot};

use super::view::ReportView;
use crate::domain::UploadId;
use crate::domain::access::Caller;
use crate::service::{Service, ServiceError};
use crate::store::is_outage;
use crate::store::reports::{self, NewReport, uploads};

const MAX_TOGETHER: usize = 32;
const MAX_WAITING: usize = 500;

/// The analysed reports that wait for a transaction.
pub struct CommitBatcher {
    waiting: Mutex<VecDeque<Waiting>>,
    writers: Semaphore,
}

struct Waiting {
    report: NewReport,
    originals: Vec<UploadId>,
    caller: Caller,
    answer: Answer,
}

type Answer = oneshot::Sender<Result<ReportView, Arc<sqlx::Error>>>;

impl CommitBatcher {
    pub fn new(writers: usize) -> Self {
        Self { waiting: Mutex::default(), writers: Semaphore::new(writers) }
    }

    async fn push(&self, report: Waiting) -> Result<(), ServiceError> {
        let mut waiting = self.waiting.lock().await;
        if waiting.len() >= MAX_WAITING {
            return Err(ServiceError::Full("Too many reports are waiting to be stored."));
        }
        waiting.push_back(report);
        Ok(())
    }

    /// Takes up to `most` of the waiting reports whose clients are still there.
    async fn take(&self, most: usize) -> Vec<Waiting> {
        let mut waiting = self.waiting.lock().await;
        let all = std::iter::from_fn(|| waiting.pop_front());
        // A client that has left has no receipt, and is likely to send its report again.
        all.filter(|waiting| !waiting.answer.is_closed()).take(most).collect()
    }
}

impl Service {
    /// Stores an analysed report, and returns it as its sender sees it.
    pub(super) async fn store_analysed(
        self: &Arc<Self>,
        report: NewReport,
        originals: Vec<UploadId>,
        caller: Caller,
    ) -> Result<ReportView, ServiceError> {
        let (answer, answered) = oneshot::channel();
        self.commits.push(Waiting { report, originals, caller, answer }).await?;
        let service = Arc::clone(self);
        // It has a task of its own, since it stores others' reports too, even if this client leaves.
        tokio::spawn(async move {
            let (mut views, answers): (Vec<_>, Vec<_>) = service.store_next().await.into_iter().unzip();
            // They are stored, so their senders get their receipts in any case.
            if let Err(error) = service.add_known_bugs(&mut views).await {
                tracing::error!("known bugs could not be looked up: {error}");
            }
            for (answer, view) in answers.into_iter().zip(views) {
                answer.send(Ok(view)).ok();
            }
        });
        Ok(answered.await.context("storing the report crashed")?.map_err(anyhow::Error::from)?)
    }

    /// Stores the next batch, and returns the reports that went in. The others have been answered with the
    /// error.
    async fn store_next(&self) -> Vec<(ReportView, Answer)> {
        let _turn = self.commits.writers.acquire().await;
        let (mut batches, mut stored) = (vec![self.commits.take(MAX_TOGETHER).await], Vec::new());
        while let Some(mut batch) = batches.pop().filter(|batch| !batch.is_empty()) {
            match self.insert_batch(&mut batch).await.map_err(Arc::new) {
                Ok(dates) => stored.extend(batch.into_iter().zip(dates).map(|(waiting, date)| {
                    (ReportView::new(waiting.report.into_stored(date), &waiting.caller), waiting.answer)
                })),
                // A report that Postgres refuses must not take others with it.
                Err(error) if batch.len() > 1 && !is_outage(&Arc::clone(&error).into()) => {
                    batches.extend(batch.into_iter().map(|alone| vec![alone]));
                }
                Err(error) => {
                    // The rest would wait for the database in turn, for longer and longer.
                    if matches!(*error, sqlx::Error::PoolTimedOut) {
                        batch.extend(batches.drain(..).flatten());
                        batch.extend(self.commits.take(MAX_WAITING).await);
                    }
                    for waiting in batch {
                        waiting.answer.send(Err(Arc::clone(&error))).ok();
                    }
                }
            }
        }
        stored
    }

    async fn insert_batch(&self, batch: &mut [Waiting]) -> sqlx::Result<Vec<DateTime<Utc>>> {
        let mut transaction = self.database.begin_submission().await?;
        let mut new_reports: Vec<_> = batch.iter_mut().map(|waiting| &mut waiting.report).collect();
        let dates = reports::insert_analysed(&mut transaction, &mut new_reports).await?;
        for Waiting { report, originals, .. } in batch {
            if !originals.is_empty() {
                uploads::attach(&mut transaction, originals, report.id, None, None).await?;
                uploads::retire(&mut transaction, originals, self.retention).await?;
            }
        }
        transaction.commit().await.map(|()| dates)
    }
}
