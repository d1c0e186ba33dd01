//! The command `tftriage audit`, which triages a repository's backlog.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use tftriage_engine::changelog::{self, Entry};
use tftriage_engine::issues::ProviderTypes;
use tftriage_intake::offline::Offline;
use tftriage_source::{Source, Summary};

use super::settings::ForgeSettings;
use super::{input, progress, source};
use crate::bot::audit::input::RawIssue;
use crate::bot::audit::{self, Audit, Auditor};
use crate::domain::threads::RepositoryName;
use crate::forge::with_retries;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "OWNER/REPO")]
    repository: RepositoryName,
    /// Ask no forge, and read what `gh issue list --json number,title,body,createdAt,state` printed; - is standard input
    #[arg(long, value_name = "FILE")]
    issues: Option<PathBuf>,
    /// The provider's clone, to know its types and to find what has shipped
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    /// The provider's CHANGELOG.md, to find what has shipped without a clone
    #[arg(long, value_name = "FILE")]
    changelog: Option<PathBuf>,
    /// The provider's short name [default: from the source, or from the repository's name]
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// Fetch only this many of the newest issues
    #[arg(long, value_name = "N", conflicts_with = "issues")]
    limit: Option<usize>,
    #[arg(long, value_enum, default_value_t = Format::Markdown)]
    format: Format,
    #[command(flatten)]
    forge: ForgeSettings,
    #[command(flatten)]
    reading: input::InputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Markdown,
    /// One object for each issue, one a line
    Json,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let offline = arguments.reading.offline()?;
    let (source, summary) = arguments.source.as_deref().map(open_source).transpose()?.unzip();
    let provider =
        arguments.provider.as_deref().or(summary.as_ref().map(|summary| summary.provider.as_str()));
    let provider = provider.or(arguments.repository.provider());
    let changelog = arguments.changelog.as_deref().map(|path| read_changelog(path, provider)).transpose()?;
    let (repository, issues) = match &arguments.issues {
        Some(path) => {
            let issues = read_issues(path)
                .with_context(|| format!("cannot use the issues in {}", input::display(path)))?;
            (arguments.repository.clone(), issues)
        }
        None => fetch_issues(arguments, &offline)
            .with_context(|| format!("cannot read the issues of {}", arguments.repository))?,
    };

    let type_names = summary.as_ref().map_or(&[][..], |summary| &summary.type_names);
    let provider = ProviderTypes::new(provider.or(repository.provider()), type_names);
    let knows_releases = source.is_some() || changelog.is_some();
    let bar = progress::bar(issues.len(), "issues triaged");
    let issues = Auditor { offline, provider, source, changelog }.run(issues, || progress::advance(&bar));
    bar.finish_and_clear();
    let mut errors = issues.iter().filter_map(|issue| issue.source_error.as_ref());
    if let Some(first) = errors.next() {
        eprintln!(
            "tftriage: for {} of the issues the source was not searched, since {first}.",
            errors.count() + 1
        );
    }

    let (audit, mut out) =
        (Audit { repository, issues, knows_releases }, BufWriter::new(std::io::stdout().lock()));
    match arguments.format {
        Format::Markdown => writeln!(out, "{}", audit.to_string().trim_end())?,
        Format::Json => audit.write_json(&mut out)?,
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn open_source(folder: &Path) -> anyhow::Result<(Source, Summary)> {
    let opened =
        Source::open(folder, None).and_then(|source| source.summary(None).map(|summary| (source, summary)));
    opened.with_context(|| source::cannot_use(folder))
}

fn read_changelog(path: &Path, provider: Option<&str>) -> anyhow::Result<Vec<Entry>> {
    let file = std::fs::read(path).with_context(|| format!("cannot read {}", input::display(path)))?;
    let provider = provider.context("give the changelog's --provider")?;
    changelog::entries(provider, &tftriage_intake::decode(&file))
        .map_err(|error| anyhow::anyhow!(error.message()))
}

fn read_issues(path: &Path) -> anyhow::Result<Vec<RawIssue>> {
    let mut file = Vec::new();
    input::open(path)?.open()?.read_to_end(&mut file)?;
    audit::input::parse(&file)
}

/// Returns the repository's name as it is today, and its issues.
#[tokio::main]
async fn fetch_issues(
    arguments: &Arguments,
    offline: &Offline,
) -> anyhow::Result<(RepositoryName, Vec<RawIssue>)> {
    let forge = arguments.forge.client()?;
    let asked = forge.repo(arguments.repository.clone());
    let name = with_retries(async || asked.current_name().await).await?;
    if name != arguments.repository {
        eprintln!("tftriage: {} is now {name}.", arguments.repository);
    }
    let bar = progress::spinner(format!("Reading {name}"));
    let issues = audit::input::fetch(
        &forge.repo(name.clone()),
        offline,
        arguments.limit.unwrap_or(usize::MAX),
        |count| {
            progress::count(&bar, count as u64, format!("{count} issues read"));
        },
    )
    .await?;
    bar.finish_and_clear();
    Ok((name, issues))
}
