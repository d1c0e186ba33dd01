//! Makes and restores backups. One is a tar file in zstd: `contents.json`, `tables/NAME`, `blobs/ID`, and
//! last `keys`.

use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use age::secrecy::ExposeSecret;
use anyhow::{Context, bail};
use tftriage_intake::{SealingKey, Spool};

use super::Service;
use crate::store::{Blobs, Database};

const DAMAGED: &str = "this is no whole backup of tftriage";

impl Service {
    /// Writes the database as it is at one moment, with its blobs and the private keys.
    pub async fn back_up(&self, out: impl Write) -> anyhow::Result<()> {
        let mut encoder = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
        encoder.include_checksum(true)?;
        let mut archive = tar::Builder::new(encoder);
        let _kept = self.database.keep_all_blobs().await?;
        let mut snapshot = self.database.snapshot().await?;
        let contents = snapshot.contents().await?;
        append(&mut archive, "contents.json", io::Cursor::new(serde_json::to_vec(&contents)?))?;
        for table in &contents.tables {
            let mut file = BufWriter::new(tempfile::tempfile()?);
            snapshot.copy_table(table, &mut file).await?;
            append(&mut archive, &format!("tables/{table}"), file.into_inner()?)?;
        }
        for id in snapshot.uploads().await? {
            append(
                &mut archive,
                &format!("blobs/{id}"),
                self.blobs.get(id, &self.keys.sealing).await?.sealed()?,
            )?;
        }
        append(&mut archive, "keys", io::Cursor::new(self.keys.export()?.expose_secret()))?;
        Ok(archive.into_inner()?.finish()?.flush()?)
    }
}

fn append(
    archive: &mut tar::Builder<impl Write>,
    name: &str,
    mut content: impl Read + Seek,
) -> io::Result<()> {
    let mut header = tar::Header::new_gnu();
    header.set_size(content.seek(SeekFrom::End(0))?);
    header.set_mode(0o600);
    content.rewind()?;
    archive.append_data(&mut header, name, content)
}

/// Reads a backup in, and migrates it. The checksum is checked first, and the rows are committed last.
pub async fn restore(
    mut file: impl Read + Seek,
    database: &Database,
    blobs: &Blobs,
    keep_keys: impl FnOnce(&str) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    zstd::stream::copy_decode(&mut file, io::sink()).context(DAMAGED)?;
    file.rewind()?;
    let mut archive = tar::Archive::new(zstd::Decoder::new(file)?);
    let mut entries = archive.entries().context(DAMAGED)?;
    let contents =
        serde_json::from_reader(entries.next().context(DAMAGED)?.context(DAMAGED)?).context(DAMAGED)?;
    let mut restoration = database.restoration(contents).await?;
    let mut keys = None;
    for entry in entries {
        let mut entry = entry.context(DAMAGED)?;
        let name = entry.path()?.to_string_lossy().into_owned();
        match name.split_once('/') {
            Some(("tables", table)) => restoration.copy_table(table, &mut entry).await.context(DAMAGED)?,
            Some(("blobs", id)) => {
                let mut file = tempfile::tempfile()?;
                io::copy(&mut entry, &mut file).context(DAMAGED)?;
                // It is only copied, so no key is needed.
                blobs
                    .put(
                        serde_json::from_value(id.into())?,
                        &Spool::from_sealed(file, SealingKey::ephemeral()),
                    )
                    .await?;
            }
            None if name == "keys" => keys = Some(io::read_to_string(entry).context(DAMAGED)?),
            _ => bail!(DAMAGED),
        }
    }
    keep_keys(&keys.context(DAMAGED)?)?;
    restoration.finish().await?;
    database.migrate().await
}
