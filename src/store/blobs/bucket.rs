//! Blobs in an S3 bucket.

use std::fs::File;
use std::io::{Read, Write};
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::io::AsyncWriteExt;

const PIECE_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Bucket(Arc<dyn ObjectStore>);

impl Bucket {
    pub fn new(url: &reqwest::Url) -> anyhow::Result<Self> {
        anyhow::ensure!(url.scheme() == "s3", "the blob store's address must start with s3://");
        // A request waits for these tries. Longer outages are for the job queue to ride out.
        let retry =
            RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(15), ..RetryConfig::default() };
        let bucket = AmazonS3Builder::from_env().with_url(url.as_str()).with_retry(retry).build()?;
        Ok(Self(Arc::new(PrefixStore::new(bucket, url.path()))))
    }

    pub async fn put(&self, name: &str, mut content: impl Read) -> anyhow::Result<()> {
        let mut writer = BufWriter::new(Arc::clone(&self.0), path(name)).with_max_concurrency(2);
        loop {
            let mut piece = Vec::new();
            if content.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)? == 0 {
                break;
            }
            writer.put(piece.into()).await?;
        }
        let finished = writer.shutdown().await;
        Ok(finished.map_err(|error| object_store::Error::Generic { store: "blob", source: error.into() })?)
    }

    /// Copies a blob into an unnamed temporary file.
    pub async fn download(&self, name: &str) -> anyhow::Result<File> {
        let mut pieces = self.0.get(&path(name)).await?.into_stream();
        let mut file = tempfile::tempfile()?;
        while let Some(piece) = pieces.try_next().await? {
            file.write_all(&piece)?;
        }
        Ok(file)
    }

    pub async fn delete(&self, name: &str) -> anyhow::Result<()> {
        match self.0.delete(&path(name)).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn is_reachable(&self) -> bool {
        matches!(self.0.head(&path("none")).await, Ok(_) | Err(object_store::Error::NotFound { .. }))
    }
}

fn path(name: &str) -> Path {
    Path::from(format!("uploads/{name}"))
}
