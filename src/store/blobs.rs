//! Sealed originals. Only a [`Spool`] goes in, so nothing here is ever in clear.

use std::io::{Read, Write};
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{GetResultPayload, ObjectStore, ObjectStoreExt, RetryConfig};
use tftriage_intake::{SealingKey, Spool};
use tokio::io::AsyncWriteExt;

use crate::domain::UploadId;

const PIECE_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Blobs {
    store: Arc<dyn ObjectStore>,
    folder: Option<std::path::PathBuf>,
}

impl Blobs {
    pub fn in_folder(folder: &std::path::Path) -> anyhow::Result<Self> {
        std::fs::create_dir_all(folder)?;

        Ok(Self {
            store: Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true)),
            folder: Some(folder.to_owned()),
        })
    }

    /// `s3://BUCKET/PREFIX`, with the endpoint and the credentials in the usual `AWS_` variables.
    pub fn in_bucket(url: &reqwest::Url) -> anyhow::Result<Self> {
        anyhow::ensure!(url.scheme() == "s3", "the blob store's address must start with s3://");
        // A request waits for these tries. Longer outages are for the job queue to ride out.
        let retry =
            RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(15), ..RetryConfig::default() };
        let bucket = AmazonS3Builder::from_env().with_url(url.as_str()).with_retry(retry).build()?;
        Ok(Self { store: Arc::new(PrefixStore::new(bucket, url.path())), folder: None })
    }

    pub async fn put(&self, id: UploadId, spool: &Spool) -> anyhow::Result<()> {
        let mut writer = BufWriter::new(Arc::clone(&self.store), path(id)).with_max_concurrency(2);
        let mut sealed = spool.sealed()?;
        loop {
            let mut piece = Vec::new();
            if sealed.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)? == 0 {
                return Ok(writer.shutdown().await.map_err(|error| object_store::Error::Generic {
                    store: "blob",
                    source: error.into(),
                })?);
            }
            writer.put(piece.into()).await?;
            // Flushed all at once in the end, a large blob would hold up Postgres's commits on the same disk.
            if let Some(draft) = self.draft(id)
                && let Ok(draft) = tokio::fs::File::open(draft).await
            {
                draft.sync_data().await?;
            }
        }
    }

    pub async fn get(&self, id: UploadId, key: &SealingKey) -> anyhow::Result<Spool> {
        let mut pieces = match self.store.get(&path(id)).await?.payload {
            GetResultPayload::File(file, _) => return Ok(Spool::from_sealed(file, key.clone())),
            GetResultPayload::Stream(pieces) => pieces,
        };
        let mut file = tempfile::tempfile()?;
        while let Some(piece) = pieces.try_next().await? {
            file.write_all(&piece)?;
        }
        Ok(Spool::from_sealed(file, key.clone()))
    }

    pub async fn delete(&self, id: UploadId) -> anyhow::Result<()> {
        // A process that is killed while it writes leaves this.
        if let Some(draft) = self.draft(id) {
            tokio::fs::remove_file(draft).await.ok();
        }
        match self.store.delete(&path(id)).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Whether the store answers at all.
    pub async fn is_reachable(&self) -> bool {
        let answer = self.store.head(&Path::from("uploads/none")).await;
        matches!(answer, Ok(_) | Err(object_store::Error::NotFound { .. }))
    }

    /// Where a folder keeps a blob while it is written. The store does not show it.
    fn draft(&self, id: UploadId) -> Option<std::path::PathBuf> {
        self.folder.as_ref().map(|folder| folder.join(format!("{}#1", path(id))))
    }
}

fn path(id: UploadId) -> Path {
    Path::from(format!("uploads/{id}.age"))
}
