//! Blobs in a local folder. Each is written under another name, and renamed once it is on the disk.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use tokio::fs::{self, File};
use tokio::io::AsyncWriteExt;

/// How much is written between two flushes. Flushed all at once in the end, a large blob would hold up
/// Postgres's commits on the same disk.
const PIECE_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Folder {
    uploads: PathBuf,
}

impl Folder {
    pub fn create(root: &Path) -> io::Result<Self> {
        let uploads = std::path::absolute(root.join("uploads"))?;
        if !uploads.is_dir() {
            std::fs::create_dir_all(&uploads)?;
            // A new folder outlasts a crash only once its parent has been flushed.
            for parent in uploads.ancestors().skip(1).take(2) {
                std::fs::File::open(parent)?.sync_all()?;
            }
        }
        Ok(Self { uploads })
    }

    pub async fn put(&self, name: &str, content: impl Read) -> io::Result<()> {
        let partial = self.uploads.join(format!("{name}.partial"));
        if let Err(error) = write_and_flush(&partial, content).await {
            // The disk may be full, so this does not wait for the upload to expire.
            fs::remove_file(&partial).await.ok();
            return Err(error);
        }
        fs::rename(&partial, self.uploads.join(name)).await?;
        File::open(&self.uploads).await?.sync_all().await
    }

    pub async fn open(&self, name: &str) -> io::Result<std::fs::File> {
        Ok(File::open(self.uploads.join(name)).await?.into_std().await)
    }

    pub async fn delete(&self, name: &str) -> io::Result<()> {
        let deleted = match fs::remove_file(self.uploads.join(name)).await {
            Err(error) if error.kind() == ErrorKind::NotFound => self.delete_unfinished(name).await,
            deleted => deleted,
        };
        ignore_missing(deleted)
    }

    /// Deletes what a killed process had written of a blob. Releases differ in the ending that they give it.
    async fn delete_unfinished(&self, name: &str) -> io::Result<()> {
        let mut entries = fs::read_dir(&self.uploads).await?;
        while let Some(entry) = entries.next_entry().await? {
            if entry.file_name().to_string_lossy().starts_with(name) {
                fs::remove_file(entry.path()).await?;
            }
        }
        Ok(())
    }

    pub async fn is_reachable(&self) -> bool {
        fs::try_exists(self.uploads.join("none")).await.is_ok()
    }
}

async fn write_and_flush(path: &Path, mut content: impl Read) -> io::Result<()> {
    let mut file = File::create(path).await?;
    loop {
        let mut piece = Vec::new();
        if content.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)? == 0 {
            return Ok(());
        }
        file.write_all(&piece).await?;
        // Only `flush` reports a write that has failed in the background.
        file.flush().await?;
        file.sync_data().await?;
    }
}

fn ignore_missing(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
