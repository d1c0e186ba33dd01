//! The use cases that the command line, the API and the pages share, and the job runner.

pub mod admin;
mod assembly;
pub mod decide;
pub mod examples;
mod expire;
mod known;
pub mod markdown;
mod mirror;
mod offline;
mod ordered;
pub mod pipeline;
mod process;
mod refusal;
mod runner;
mod submit;
mod view;

use std::time::Duration;

pub use known::Known;
pub use mirror::Mirrored;
pub use offline::{Analysed, Offline};
pub use refusal::Refusal;
pub use runner::run_jobs;
pub use submit::Submission;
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
    /// Spares this process's workers the wait for their next look at the queue.
    new_job: Notify,
    /// Bounds the analyses that run within requests.
    request_slots: Semaphore,
}

impl Service {
    pub fn new(
        database: Database,
        blobs: Blobs,
        keys: KeyFolder,
        rules: CustomRules,
        retention: Duration,
    ) -> Self {
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        Self {
            database,
            blobs,
            keys,
            rules,
            retention,
            new_job: Notify::new(),
            request_slots: Semaphore::new(2 * cores),
        }
    }
}

/// What stands between two parts where they are given as one text.
pub fn part_heading(name: Option<&str>) -> String {
    format!("\n===== {} =====\n", name.unwrap_or("next part"))
}
