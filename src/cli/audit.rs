//! The command `tftriage audit`, which reports on a repository's backlog.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use tftriage_engine::changelog;

use super::settings::ForgeSettings;
use super::{input, progress};
use crate::bot::audit;
use crate::domain::threads::RepositoryName;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "OWNER/REPO")]
    repository: RepositoryName,
    /// The provider's CHANGELOG.md, to find the issues that it may have fixed
    #[arg(long, value_name = "FILE")]
    changelog: Option<PathBuf>,
    /// The provider's short name [default: from the repository's]
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// Read only this many of the newest issues
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    forge: ForgeSettings,
    #[command(flatten)]
    reading: input::InputArgs,
}

#[tokio::main]
pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let name = arguments.repository.to_string();
    let entries = |path: &PathBuf| {
        let provider = arguments
            .provider
            .as_deref()
            .or(name.split_once("/terraform-provider-").map(|(_, provider)| provider));
        let file = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let provider = provider.context("give the changelog's --provider")?;
        changelog::entries(provider, &tftriage_intake::decode(&file))
            .map_err(|error| anyhow::anyhow!(error.message()))
    };
    let changelog = arguments.changelog.as_ref().map(entries).transpose()?;
    let (forge, offline) = (arguments.forge.client()?, arguments.reading.offline()?);
    let client = forge.repo(arguments.repository);
    let bar = progress::spinner(format!("Reading {name}"));
    let audit = audit::run(&client, &offline, changelog, arguments.limit.unwrap_or(u64::MAX), |count| {
        progress::count(&bar, count, format!("{count} issues read"));
    });
    let audit = audit.await.with_context(|| format!("cannot read the issues of {name}"))?;
    bar.finish_and_clear();
    writeln!(std::io::stdout(), "{}", audit.to_string().trim_end())?;
    Ok(ExitCode::SUCCESS)
}
