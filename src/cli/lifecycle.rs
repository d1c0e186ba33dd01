//! `tftriage reanalyze`, `backup` and `restore` look after stored reports.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;

use super::progress;
use super::settings::StorageArgs;
use crate::service::{Service, backup};
use crate::store::embedded::IfRunning;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Redact and analyse again the reports that an older release analysed; run it again to go on
    Reanalyze {
        /// Every report, as after adding patterns. To go on after an interruption, leave this out
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        storage: StorageArgs,
    },
    /// Write the database, the uploads and the private keys to one file, also while the server runs
    Backup {
        file: PathBuf,
        #[command(flatten)]
        storage: StorageArgs,
    },
    /// Read a backup into an installation that holds no reports and is not running
    Restore {
        file: PathBuf,
        #[command(flatten)]
        storage: StorageArgs,
    },
}

#[tokio::main]
pub async fn run(command: Command) -> anyhow::Result<ExitCode> {
    match &command {
        Command::Reanalyze { all, storage } => {
            let (database, _embedded) = storage.database(IfRunning::Join).await?;
            return reanalyse(&storage.service(database).await?, *all).await;
        }
        Command::Backup { file, storage } => back_up(file, storage).await?,
        Command::Restore { file, storage } => restore(file, storage).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn reanalyse(service: &Arc<Service>, all: bool) -> anyhow::Result<ExitCode> {
    if all {
        service.mark_all_outdated().await?;
    }
    let bar = progress::spinner("Analysing".to_owned());
    let (mut done, mut failed) = (0, 0);
    let count = |id, outcome: anyhow::Result<bool>| {
        match outcome {
            Ok(is_done) => done += u64::from(is_done),
            Err(error) => {
                failed += 1;
                bar.suspend(|| eprintln!("tftriage: report {id} stays as it was: {error:#}"));
            }
        }
        progress::count(&bar, done + failed, format!("{done} reports analysed"));
    };
    service.reanalyse_outdated(count).await?;
    bar.finish_and_clear();
    println!("Reports analysed again: {done}");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn back_up(file: &Path, storage: &StorageArgs) -> anyhow::Result<()> {
    // It is not migrated, since the backup may be the way back from an upgrade.
    let (database, _embedded) = storage.connect(IfRunning::Join).await?;
    let cannot_write = || format!("cannot write {}", file.display());
    // It is readable by its owner alone, and takes the name only once it is whole.
    let draft =
        tempfile::NamedTempFile::new_in(std::path::absolute(file)?.parent().unwrap_or(Path::new("/")))
            .with_context(cannot_write)?;
    storage.service(database).await?.back_up(&draft).await?;
    draft.as_file().sync_all()?;
    draft.persist(file).with_context(cannot_write)?;
    eprintln!("The backup holds the private keys. Keep it as safe as those.");
    Ok(())
}

async fn restore(file: &Path, storage: &StorageArgs) -> anyhow::Result<()> {
    let file = File::open(file).with_context(|| format!("cannot read {}", file.display()))?;
    storage.data_dir.create()?;
    let (database, _embedded) = storage.connect(IfRunning::Refuse).await?;
    backup::restore(file, &database, &storage.blobs()?, |keys| storage.data_dir.replace_keys(keys)).await?;
    database.close().await;
    Ok(())
}
