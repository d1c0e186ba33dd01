//! Sealed originals. Only a [`Spool`] goes in, so nothing here is ever in clear.

use std::io::{Read, Write};
use std::sync::Arc;

use futures_util::TryStreamExt;
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use tokio::io::AsyncWriteExt;

use super::UploadId;
use crate::intake::{SealingKey, Spool};

const PIECE_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Blobs {
    store: Arc<dyn ObjectStore>,
}

impl Blobs {
    pub fn in_folder(folder: &std::path::Path) -> anyhow::Result<Self> {
        std::fs::create_dir_all(folder)?;
        Ok(Self { store: Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true)) })
    }

    pub async fn put(&self, id: UploadId, spool: &Spool) -> anyhow::Result<()> {
        let mut writer = BufWriter::new(Arc::clone(&self.store), path(id)).with_max_concurrency(2);
        let mut sealed = spool.sealed();
        loop {
            let mut piece = Vec::new();
            if sealed.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)? == 0 {
                return Ok(writer.shutdown().await?);
            }
            writer.put(piece.into()).await?;
        }
    }

    pub async fn get(&self, id: UploadId, key: &SealingKey) -> anyhow::Result<Spool> {
        let mut pieces = self.store.get(&path(id)).await?.into_stream();
        let mut file = tempfile::tempfile()?;
        while let Some(piece) = pieces.try_next().await? {
            file.write_all(&piece)?;
        }
        Ok(Spool::from_sealed(file, key.clone()))
    }

    pub async fn delete(&self, id: UploadId) -> anyhow::Result<()> {
        match self.store.delete(&path(id)).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

fn path(id: UploadId) -> Path {
    Path::from(format!("uploads/{id}.age"))
}
