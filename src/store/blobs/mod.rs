//! Sealed originals, in a folder or in an S3 bucket. Only a [`Spool`] goes in, so nothing here is ever in
//! clear.

mod bucket;
mod folder;

use std::io;
use std::path::Path;

use tftriage_intake::{SealingKey, Spool};

use crate::domain::UploadId;
use bucket::Bucket;
use folder::Folder;

/// The place where uploads are kept.
#[derive(Clone)]
pub struct Blobs(Backend);

#[derive(Clone)]
enum Backend {
    Folder(Folder),
    Bucket(Bucket),
}

impl Blobs {
    /// Keeps blobs in a local folder, which is created if it is missing.
    pub fn in_folder(path: &Path) -> anyhow::Result<Self> {
        Ok(Self(Backend::Folder(Folder::create(path)?)))
    }

    /// Keeps blobs at `s3://BUCKET/PREFIX`, with the endpoint and the credentials in the usual `AWS_` variables.
    pub fn in_bucket(url: &reqwest::Url) -> anyhow::Result<Self> {
        Ok(Self(Backend::Bucket(Bucket::new(url)?)))
    }

    /// Stores a blob. Once this returns, it survives a crash.
    pub async fn put(&self, id: UploadId, spool: &Spool) -> anyhow::Result<()> {
        let sealed = spool.sealed()?;
        match &self.0 {
            Backend::Folder(folder) => folder.put(&file_name(id), sealed).await.map_err(store_failure),
            Backend::Bucket(bucket) => bucket.put(&file_name(id), sealed).await,
        }
    }

    /// Fetches a blob, which stays sealed until it is read.
    pub async fn get(&self, id: UploadId, key: &SealingKey) -> anyhow::Result<Spool> {
        let file = match &self.0 {
            Backend::Folder(folder) => folder.open(&file_name(id)).await.map_err(store_failure)?,
            Backend::Bucket(bucket) => bucket.download(&file_name(id)).await?,
        };
        Ok(Spool::from_sealed(file, key.clone()))
    }

    /// Deletes a blob, or what an interrupted write has left of it. A missing blob is no error.
    pub async fn delete(&self, id: UploadId) -> anyhow::Result<()> {
        match &self.0 {
            Backend::Folder(folder) => folder.delete(&file_name(id)).await.map_err(store_failure),
            Backend::Bucket(bucket) => bucket.delete(&file_name(id)).await,
        }
    }

    /// Returns whether the store answers at all.
    pub async fn is_reachable(&self) -> bool {
        match &self.0 {
            Backend::Folder(folder) => folder.is_reachable().await,
            Backend::Bucket(bucket) => bucket.is_reachable().await,
        }
    }
}

fn file_name(id: UploadId) -> String {
    format!("{id}.age")
}

/// Reports a folder's failure as a bucket would, so that both count as an outage. A missing blob is none.
fn store_failure(error: io::Error) -> anyhow::Error {
    if error.kind() == io::ErrorKind::NotFound {
        return anyhow::Error::new(error).context("the blob is missing");
    }
    object_store::Error::Generic { store: "blob", source: error.into() }.into()
}
