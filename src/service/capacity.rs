//! Whether there is room for another report: in the queue, on the disk and under the quota.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::{Service, ServiceError};
use crate::domain::jobs::Lane;

/// The free space that Postgres needs to keep running, and to finish what has been accepted.
const RESERVE_BYTES: u64 = 64 << 20;
/// How long a measurement is reused, since the sums are too costly for each submission.
const USAGE_LIFETIME: Duration = Duration::from_secs(1);

/// The limits on what the service takes in.
pub struct Capacity {
    max_queue: i64,
    quota_bytes: Option<i64>,
    /// The folders that this process writes to.
    folders: [PathBuf; 2],
    /// The stored bytes at the last measurement, and the time of that.
    usage: Mutex<Option<(Instant, i64)>>,
}

impl Capacity {
    /// Limits the waiting reports and the stored bytes, and watches the disks of the data and temporary folders.
    pub fn new(max_queue: i64, quota_bytes: Option<i64>, data_dir: PathBuf) -> Self {
        Self { max_queue, quota_bytes, folders: [data_dir, std::env::temp_dir()], usage: Mutex::default() }
    }

    pub(super) fn is_disk_full(&self) -> bool {
        self.folders.iter().any(|folder| {
            nix::sys::statvfs::statvfs(folder).is_ok_and(|disk| {
                u128::from(disk.blocks_available()) * u128::from(disk.fragment_size()) < RESERVE_BYTES.into()
            })
        })
    }
}

impl Service {
    /// Refuses if the disk or the quota is full.
    pub async fn require_storage(&self) -> Result<(), ServiceError> {
        if self.capacity.is_disk_full() {
            return Err(ServiceError::Full("The service's disk is full."));
        }
        if let Some(quota) = self.capacity.quota_bytes
            && self.stored_bytes().await? >= quota
        {
            return Err(ServiceError::Full("The service has used up its storage quota."));
        }
        Ok(())
    }

    /// Returns how much is stored. While one caller measures it again, the others get the last figure.
    async fn stored_bytes(&self) -> sqlx::Result<i64> {
        if let Some((measured, bytes)) = &mut *self.capacity.usage.lock().await {
            if measured.elapsed() < USAGE_LIFETIME {
                return Ok(*bytes);
            }
            *measured = Instant::now();
        }
        let bytes = self.database.stored_bytes().await?;
        *self.capacity.usage.lock().await = Some((Instant::now(), bytes));
        Ok(bytes)
    }

    /// Refuses if too many reports wait for a worker.
    pub(super) async fn require_queue_room(&self) -> Result<(), ServiceError> {
        let depth = self.database.queue_size(&[Lane::Small, Lane::Large]).await?.depth;
        if depth >= self.capacity.max_queue {
            return Err(ServiceError::Full("Too many large reports are waiting."));
        }
        Ok(())
    }
}
