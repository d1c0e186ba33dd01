//! `tftriage import` reads changelogs, sources and issues into a service, whether or not that is running.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

use super::progress;
use super::settings::{ForgeSettings, StorageArgs};
use crate::bot::Bot;
use crate::domain::ProviderName;
use crate::domain::sources::Location;
use crate::domain::threads::RepositoryName;
use crate::service::access::admin::Admin;
use crate::store::embedded::IfRunning;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    what: Import,
    #[command(flatten)]
    storage: StorageArgs,
}

#[derive(clap::Subcommand)]
enum Import {
    /// Import a provider's CHANGELOG.md, in place of the one before
    Changelog {
        /// Its short name, such as aws
        #[arg(long, value_name = "NAME")]
        provider: String,
        file: PathBuf,
    },
    /// Connect a provider to its repository, which the service then keeps a mirror of
    Source {
        /// Its short name, such as aws
        #[arg(long, value_name = "NAME")]
        provider: ProviderName,
        /// OWNER/REPO on the forge, an HTTP address, or the absolute path of a clone
        #[arg(value_parser = location)]
        repository: Location,
        /// Show its code and commits to anyone with a report's link, if it can be fetched without a token
        #[arg(long)]
        public: bool,
    },
    /// Read a repository's issues into the dashboard; run it again to go on or to update
    Issues {
        #[arg(value_name = "OWNER/REPO")]
        repository: RepositoryName,
        #[command(flatten)]
        forge: ForgeSettings,
    },
}

#[tokio::main]
pub async fn run(Arguments { what, storage }: Arguments) -> anyhow::Result<ExitCode> {
    let (database, _embedded) = storage.database(IfRunning::Join).await?;
    match what {
        Import::Changelog { provider, file } => {
            import_changelog(&Admin::on_command_line(&database), &provider, &file).await?
        }
        Import::Source { provider, repository, public } => {
            Admin::on_command_line(&database).connect_source(provider, &repository, public).await?;
            println!("Connected. The service fetches it, and its settings page shows how that went.");
        }
        Import::Issues { repository, forge } => {
            let service = storage.service(database.clone()).await?;
            let bot = Bot::new(service, forge.client()?, None, storage.public_url.unwrap_or_default());
            import_issues(&bot, &repository).await?;
        }
    }
    database.close().await;
    Ok(ExitCode::SUCCESS)
}

/// Parses where a repository is. A folder is checked at once, since a slip in its path is likely.
fn location(text: &str) -> Result<Location, String> {
    match text.parse() {
        Ok(Location::Folder(path)) if !path.join(".git").exists() && !path.join("HEAD").exists() => {
            Err("There is no git clone at this path.".to_owned())
        }
        parsed => {
            parsed.map_err(|reason| format!("{reason} A clone on this machine needs its absolute path."))
        }
    }
}

async fn import_changelog(admin: &Admin<'_>, provider: &str, file: &Path) -> anyhow::Result<()> {
    let content = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    println!("Imported {} entries that name a resource.", admin.import_changelog(provider, &content).await?);
    Ok(())
}

async fn import_issues(bot: &Bot, repository: &RepositoryName) -> anyhow::Result<()> {
    let bar = progress::spinner(format!("Reading {repository}"));
    let imported = bot.import(repository, |seen, read| {
        progress::count(&bar, seen, format!("{seen} issues seen, {read} read"))
    });
    let (seen, read) = imported.await.context("the import stopped; run it again to go on")?;
    bar.finish_and_clear();
    println!("Of {seen} issues, {read} were new or had changed.");
    Ok(())
}
