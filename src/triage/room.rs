//! Whether there is room for another report: in the queue, on the disk and under the quota.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::{Refusal, Service};

/// Postgres needs this much to keep running, and to finish what has been accepted.
const RESERVE_BYTES: u64 = 64 << 20;
/// The sums are too costly for each submission.
const USAGE_LIFETIME: Duration = Duration::from_secs(1);

pub struct Room {
    pub max_queue: i64,
    pub quota_bytes: Option<i64>,
    /// Where this process writes.
    pub folders: [PathBuf; 2],
    pub usage: Mutex<Option<(Instant, i64)>>,
}

impl Service {
    pub(super) async fn require_storage(&self) -> Result<(), Refusal> {
        let is_full = |folder: &PathBuf| {
            nix::sys::statvfs::statvfs(folder).is_ok_and(|disk| {
                u128::from(disk.blocks_available()) * u128::from(disk.fragment_size()) < RESERVE_BYTES.into()
            })
        };
        if self.room.folders.iter().any(is_full) {
            return Err(Refusal::Full("The service's disk is full."));
        }
        let Some(quota) = self.room.quota_bytes else { return Ok(()) };
        let mut usage = self.room.usage.lock().await;
        let bytes = match usage.filter(|(measured, _)| measured.elapsed() < USAGE_LIFETIME) {
            Some((_, bytes)) => bytes,
            None => usage.insert((Instant::now(), self.database.stored_bytes().await?)).1,
        };
        (bytes < quota).then_some(()).ok_or(Refusal::Full("The service has used up its storage quota."))
    }

    pub(super) async fn require_queue_room(&self) -> Result<(), Refusal> {
        let depth: i64 = self
            .database
            .queues()
            .await?
            .iter()
            .filter(|queue| queue.name != "bot")
            .map(|queue| queue.depth)
            .sum();
        (depth < self.room.max_queue)
            .then_some(())
            .ok_or(Refusal::Full("Too many large reports are waiting."))
    }
}
