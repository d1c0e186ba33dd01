//! The commands that administer a service. They work whether or not it is running.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::progress;
use super::serve::DEFAULT_ADDRESS;
use super::settings::{ForgeSettings, StorageArgs};
use crate::bot::Bot;
use crate::domain::access::{Purpose, Role};
use crate::service::ServiceError;
use crate::service::access::admin::Admin;
use crate::store::embedded::IfRunning;
use crate::store::threads::repositories::RepositoryName;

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
        site: StorageArgs,
    },
    /// List, create or revoke API tokens
    Tokens {
        #[command(subcommand)]
        action: Tokens,
        #[command(flatten)]
        site: StorageArgs,
    },
    /// List or revoke the people who have access
    People {
        #[command(subcommand)]
        action: People,
        #[command(flatten)]
        site: StorageArgs,
    },
    /// List or revoke sessions
    Sessions {
        #[command(subcommand)]
        action: Credentials,
        #[command(flatten)]
        site: StorageArgs,
    },
    /// List or revoke the sign-in links that have not been used
    Links {
        #[command(subcommand)]
        action: Credentials,
        #[command(flatten)]
        site: StorageArgs,
    },
    /// Read outside data into the service
    Import {
        #[command(subcommand)]
        what: Import,
        #[command(flatten)]
        site: StorageArgs,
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
pub enum People {
    /// Print everyone who has a session or an unused link, or is barred
    List,
    /// End the sessions, links and API token that have this name, and bar its GitHub account
    Revoke { name: String },
    /// Let a barred person sign in with GitHub again
    Readmit { name: String },
}

#[derive(clap::Subcommand)]
pub enum Credentials {
    /// Print the number, date, role and holder of each
    List,
    /// End the one with this number
    Revoke { number: i64 },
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
    let (Command::SignInLink { site, .. }
    | Command::Tokens { site, .. }
    | Command::People { site, .. }
    | Command::Sessions { site, .. }
    | Command::Links { site, .. }
    | Command::Import { site, .. }) = &command;
    let (database, _embedded) = site.database(IfRunning::Join).await?;
    let admin = Admin { database: &database, name: "command line" };
    match &command {
        Command::SignInLink { name, role, listen, site } => {
            let base = site.public_url.clone().unwrap_or_else(|| format!("http://{listen}"));
            println!("{base}{}", admin.create_sign_in_link(name, *role).await?);
        }
        Command::Tokens { action: Tokens::List, .. } => {
            for token in database.credentials(Purpose::ApiToken).await? {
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
            let token =
                database.credentials(Purpose::ApiToken).await?.into_iter().find(|token| token.name == *name);
            admin
                .revoke(
                    Purpose::ApiToken,
                    token.context("no token has that name; `tftriage tokens list` shows them")?.id,
                )
                .await?;
        }
        Command::People { action, .. } => manage_people(&admin, action).await?,
        Command::Sessions { action, .. } => manage_credentials(&admin, Purpose::Session, action).await?,
        Command::Links { action, .. } => manage_credentials(&admin, Purpose::SignInLink, action).await?,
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

async fn manage_people(admin: &Admin<'_>, action: &People) -> anyhow::Result<()> {
    match action {
        People::List => {
            for person in admin.database.people().await? {
                let role = person.role.map_or("barred".to_owned(), |role| role.to_string());
                let (sessions, links) = (person.session_count, person.link_count);
                println!("{role:10}  sessions: {sessions}  unused links: {links}  {}", person.name);
            }
            Ok(())
        }
        People::Revoke { name } => explain_not_found(
            admin.revoke_person(name).await,
            "nobody has access under that name; `tftriage people list` shows who has",
        ),
        People::Readmit { name } => explain_not_found(
            admin.readmit_person(name).await,
            "nobody of that name is barred; `tftriage people list` shows who is",
        ),
    }
}

async fn manage_credentials(admin: &Admin<'_>, purpose: Purpose, action: &Credentials) -> anyhow::Result<()> {
    match action {
        Credentials::List => {
            for credential in admin.database.credentials(purpose).await? {
                let made = credential.created_at.format("%Y-%m-%d %H:%M");
                println!(
                    "{:<6}  {made}  {:10}  {}",
                    credential.id,
                    credential.role.to_string(),
                    credential.name
                );
            }
            Ok(())
        }
        Credentials::Revoke { number } => {
            explain_not_found(admin.revoke(purpose, *number).await, "none has that number; `list` shows them")
        }
    }
}

fn explain_not_found(outcome: Result<(), ServiceError>, explanation: &str) -> anyhow::Result<()> {
    match outcome {
        Err(ServiceError::NotFound) => anyhow::bail!("{explanation}"),
        outcome => Ok(outcome?),
    }
}
