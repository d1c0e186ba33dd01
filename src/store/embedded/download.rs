//! Downloads a build of Postgres, checks it, and unpacks it whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};
use flate2::read::GzDecoder;
use sha2::{Digest, Sha256};

/// Returns the programs' folder within `target`, and first downloads them if they are not there.
///
/// The archive holds one folder. Its SHA-256 is published beside it, under its name with `.sha256`.
pub(super) async fn ensure(url: &str, target: &Path) -> anyhow::Result<PathBuf> {
    if !target.exists() {
        let published =
            fetch(&format!("{url}.sha256")).await.context("cannot fetch the archive's checksum")?;
        let archive = fetch(url).await.context("the archive did not arrive whole")?;
        let published = String::from_utf8_lossy(&published).to_lowercase();
        ensure!(
            published.contains(&hex::encode(Sha256::digest(&archive))),
            "the archive does not match its checksum"
        );
        unpack(&archive, target).context("cannot unpack the archive")?;
    }
    let folder = target.join("bin");
    let ran = Command::new(folder.join("postgres"))
        .arg("--version")
        .output()
        .context("the archive has no bin/postgres")?;
    // The loader's message names a library that is missing.
    ensure!(
        ran.status.success(),
        "the downloaded Postgres does not start: {}",
        String::from_utf8_lossy(&ran.stderr).trim()
    );
    Ok(folder)
}

async fn fetch(url: &str) -> reqwest::Result<Vec<u8>> {
    let client = reqwest::Client::builder().user_agent("tftriage").connect_timeout(Duration::from_secs(10));
    let response = client.read_timeout(Duration::from_secs(60)).build()?.get(url).send().await?;
    Ok(response.error_for_status()?.bytes().await?.into())
}

fn unpack(archive: &[u8], target: &Path) -> anyhow::Result<()> {
    let cache = target.parent().context("the cache has no parent")?;
    fs::create_dir_all(cache)?;
    let scratch = tempfile::tempdir_in(cache)?;
    tar::Archive::new(GzDecoder::new(archive)).unpack(&scratch)?;
    let folder = fs::read_dir(&scratch)?.next().context("it is empty")??;
    match fs::rename(folder.path(), target) {
        // Another process was quicker.
        Err(_) if target.exists() => Ok(()),
        renamed => Ok(renamed?),
    }
}
