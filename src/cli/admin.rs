//! The commands that administer a service. They work whether or not it is running.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::progress;
use super::serve::DEFAULT_ADDRESS;
use super::settings::{ForgeSettings, Site};
use crate::bot::Bot;
use crate::store::credentials::Role;
use crate::store::embedded::IfRunning;
use crate::store::repositories::RepositoryName;
use crate::triage::admin::Admin;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a one-time link that signs a maintainer in
    SignInLink {
        /// Who it is for, as the access log will name them
        #[arg(long, default_value = "admin")]
        name: String,
        /// maintainer or admin
        #[arg(long, default_value = "admin")]
        role: Role,
        /// The address that the server listens on
        #[arg(long, value_name = "ADDR", env = "TFTRIAGE_LISTEN", default_value = DEFAULT_ADDRESS)]
        listen: String,
        #[command(flatten)]
        site: Site,
    },
    /// List, create or revoke API tokens
    Tokens {
        #[command(subcommand)]
        action: Tokens,
        #[command(flatten)]
        site: Site,
    },
    /// Read outside data into the service
    Import {
        #[command(subcommand)]
        what: Import,
        #[command(flatten)]
        site: Site,
    },
}

#[derive(clap::Subcommand)]
pub enum Tokens {
    List,
    /// Print a new token, which cannot be shown again
    Create {
        name: String,
        /// maintainer or admin
        #[arg(long, default_value = "maintainer")]
        role: Role,
    },
    Revoke {
        name: String,
    },
}

#[derive(clap::Subcommand)]
pub enum Import {
    /// Import a provider's CHANGELOG.md, in place of the one before
    Changelog {
        /// Its short name, such as aws
        #[arg(long, value_name = "NAME")]
        provider: String,
        file: PathBuf,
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
pub async fn run(command: Command) -> anyhow::Result<ExitCode> {
    let (Command::SignInLink { site, .. } | Command::Tokens { site, .. } | Command::Import { site, .. }) =
        &command;
    let (database, _embedded) = site.database(IfRunning::Join).await?;
    let admin = Admin { database: &database, name: "command line" };
    match &command {
        Command::SignInLink { name, role, listen, site } => {
            let base = site.public_url.clone().unwrap_or_else(|| format!("http://{listen}"));
            println!("{base}{}", admin.create_sign_in_link(name, *role).await?);
        }
        Command::Tokens { action: Tokens::List, .. } => {
            for token in database.api_tokens().await? {
                println!(
                    "{}  {:10}  {}",
                    token.created_at.format("%Y-%m-%d"),
                    token.role.to_string(),
                    token.name
                );
            }
        }
        Command::Tokens { action: Tokens::Create { name, role }, .. } => {
            println!("{}", admin.create_token(name, *role).await?)
        }
        Command::Tokens { action: Tokens::Revoke { name }, .. } => {
            let token = database.api_tokens().await?.into_iter().find(|token| token.name == *name);
            admin
                .revoke_token(token.context("no token has that name; `tftriage tokens list` shows them")?.id)
                .await?;
        }
        Command::Import { what: Import::Issues { repository, forge }, site } => {
            let bot = Bot::new(
                site.service(database.clone()).await?,
                forge.client()?,
                None,
                site.public_url.clone().unwrap_or_default(),
            );
            let bar = progress::spinner(format!("Reading {repository}"));
            let imported = bot.import(repository, |seen, read| {
                progress::count(&bar, seen, format!("{seen} issues seen, {read} read"))
            });
            let (seen, read) = imported.await.context("the import stopped; run it again to go on")?;
            bar.finish_and_clear();
            println!("Of {seen} issues, {read} were new or had changed.");
        }
        Command::Import { what: Import::Changelog { provider, file }, .. } => {
            let content = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
            println!(
                "Imported {} entries that name a resource.",
                admin.import_changelog(provider, &content).await?
            );
        }
    }
    database.close().await;
    Ok(ExitCode::SUCCESS)
}
