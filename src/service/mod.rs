//! The use cases, in folders by subject. The pages, the API, the bot and the commands reach the store only
//! through these.

pub mod access;
pub mod alerts;
pub mod backup;
mod capacity;
pub mod changelogs;
mod error;
pub mod groups;
pub mod health;
pub mod inbox;
mod jobs;
pub mod keys;
pub mod lists;
mod maintenance;
pub mod reports;
pub mod sources;
pub mod threads;

use std::sync::Arc;
use std::time::Duration;

use tftriage_engine::redact::CustomRules;
use tftriage_intake::KeyFolder;
use tokio::sync::{Notify, Semaphore};

use crate::store::mirrors::Mirrors;
use crate::store::{Blobs, Database};
use access::rate_limit_batcher;
use reports::commit_batcher;

pub use capacity::Capacity;
pub use error::{ErrorCode, ServiceError};

/// What the use cases work with. Each file of this module adds the methods of its subject.
pub struct Service {
    database: Database,
    blobs: Blobs,
    mirrors: Mirrors,
    keys: KeyFolder,
    /// The operator's own patterns.
    rules: CustomRules,
    /// How long an uploaded original is kept.
    pub retention: Duration,
    capacity: Capacity,
    /// The signal that wakes this process's workers when it has added a job.
    new_job: Notify,
    /// The permits that bound the analyses which run within requests.
    request_slots: Arc<Semaphore>,
    commits: commit_batcher::CommitBatcher,
    rates: rate_limit_batcher::RateLimitBatcher,
}

impl Service {
    pub fn new(
        database: Database,
        blobs: Blobs,
        mirrors: Mirrors,
        keys: KeyFolder,
        rules: CustomRules,
        retention: Duration,
        capacity: Capacity,
    ) -> Self {
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        Self {
            database,
            blobs,
            mirrors,
            keys,
            rules,
            retention,
            capacity,
            new_job: Notify::new(),
            request_slots: Arc::new(Semaphore::new(3 * cores)),
            commits: commit_batcher::CommitBatcher::new((cores / 2).clamp(1, 4)),
            rates: rate_limit_batcher::RateLimitBatcher::new(),
        }
    }

    /// Closes the connections to the database, before a process ends.
    pub async fn close(&self) {
        self.database.close().await;
    }

    /// Runs work on another thread, so that it holds up no other request.
    async fn run_blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> anyhow::Result<T> {
        let service = Arc::clone(self);
        // The panic's message may quote the report.
        tokio::task::spawn_blocking(move || work(&service))
            .await
            .map_err(|_| anyhow::anyhow!("the analysis crashed"))
    }
}
