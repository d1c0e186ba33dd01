//! The use cases that the command line, the API and the pages share, and the job runner.

pub mod admin;
mod assembly;
pub mod backup;
mod commit;
pub mod decide;
pub mod examples;
mod expire;
pub mod isolation;
mod known;
pub mod markdown;
mod mirror;
mod offline;
mod ordered;
pub mod pipeline;
mod process;
mod rates;
mod reanalyse;
mod refusal;
mod room;
mod runner;
mod submit;
mod view;
mod withheld;

use std::sync::Arc;
use std::time::Duration;

pub use known::Known;
pub use mirror::Mirrored;
pub use offline::{Analysed, Offline, Printer};
pub use ordered::give_way_to_requests;
pub use refusal::Refusal;
pub use room::Room;
pub use runner::run_jobs;
pub use submit::{Attachment, Submission};
use tokio::sync::{Notify, Semaphore};
pub use view::{Caller, ReportView, TextPage};

use crate::intake::KeyFolder;
use crate::redact::CustomRules;
use crate::store::{Blobs, Database};

/// What the use cases work with.
pub struct Service {
    pub database: Database,
    blobs: Blobs,
    pub keys: KeyFolder,
    /// The operator's own patterns.
    rules: CustomRules,
    /// How long an uploaded original is kept.
    pub retention: Duration,
    room: Room,
    /// Spares this process's workers the wait for their next look at the queue.
    new_job: Notify,
    /// Bounds the analyses that run within requests.
    request_slots: Arc<Semaphore>,
    commits: commit::Commits,
    rates: rates::Rates,
}

impl Service {
    pub fn new(
        database: Database,
        blobs: Blobs,
        keys: KeyFolder,
        rules: CustomRules,
        retention: Duration,
        room: Room,
    ) -> Self {
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        Self {
            database,
            blobs,
            keys,
            rules,
            retention,
            room,
            new_job: Notify::new(),
            request_slots: Arc::new(Semaphore::new(3 * cores)),
            commits: commit::Commits::new((cores / 2).clamp(1, 4)),
            rates: rates::Rates::new(),
        }
    }

    /// For work that would hold up other requests.
    async fn apart<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> anyhow::Result<T> {
        let service = Arc::clone(self);
        // The panic's message may quote the report.
        tokio::task::spawn_blocking(move || work(&service))
            .await
            .map_err(|_| anyhow::anyhow!("the analysis crashed"))
    }

    /// A process with other keys would store what the others cannot open.
    pub async fn check_keys(&self) -> anyhow::Result<()> {
        let first = self.database.first_sealed_secret("key_check", &self.keys.sealing.seal(b"")?).await?;
        anyhow::ensure!(
            self.keys.sealing.unseal(&first).is_ok(),
            "this database was set up with other keys; give every process the same ones, from `tftriage keys export`"
        );
        Ok(())
    }
}

/// What stands between two parts where they are given as one text.
pub fn part_heading(name: Option<&str>) -> String {
    format!("\n===== {} =====\n", name.unwrap_or("next part"))
}
