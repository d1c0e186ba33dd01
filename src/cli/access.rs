//! The commands that give and revoke access. They work whether or not the service is running.

use std::process::ExitCode;

use super::settings::{DEFAULT_ADDRESS, StorageArgs};
use crate::domain::access::{Purpose, Role};
use crate::service::ServiceError;
use crate::service::access::admin::Admin;
use crate::store::embedded::IfRunning;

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
        storage: StorageArgs,
    },
    /// List, create or revoke API tokens
    Tokens {
        #[command(subcommand)]
        action: Tokens,
        #[command(flatten)]
        storage: StorageArgs,
    },
    /// List or revoke the people who have access
    People {
        #[command(subcommand)]
        action: People,
        #[command(flatten)]
        storage: StorageArgs,
    },
    /// List or revoke sessions
    Sessions {
        #[command(subcommand)]
        action: Credentials,
        #[command(flatten)]
        storage: StorageArgs,
    },
    /// List or revoke the sign-in links that have not been used
    Links {
        #[command(subcommand)]
        action: Credentials,
        #[command(flatten)]
        storage: StorageArgs,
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

#[tokio::main]
pub async fn run(command: Command) -> anyhow::Result<ExitCode> {
    let (Command::SignInLink { storage, .. }
    | Command::Tokens { storage, .. }
    | Command::People { storage, .. }
    | Command::Sessions { storage, .. }
    | Command::Links { storage, .. }) = &command;
    let (database, _embedded) = storage.database(IfRunning::Join).await?;
    let admin = Admin::on_command_line(&database);
    match &command {
        Command::SignInLink { name, role, listen, storage } => {
            let base = storage.public_url.clone().unwrap_or_else(|| format!("http://{listen}"));
            println!("{base}{}", admin.create_sign_in_link(name, *role).await?);
        }
        Command::Tokens { action, .. } => manage_tokens(&admin, action).await?,
        Command::People { action, .. } => manage_people(&admin, action).await?,
        Command::Sessions { action, .. } => manage_credentials(&admin, Purpose::Session, action).await?,
        Command::Links { action, .. } => manage_credentials(&admin, Purpose::SignInLink, action).await?,
    }
    database.close().await;
    Ok(ExitCode::SUCCESS)
}

async fn manage_tokens(admin: &Admin<'_>, action: &Tokens) -> anyhow::Result<()> {
    match action {
        Tokens::List => {
            for token in admin.credentials(Purpose::ApiToken).await? {
                let made = token.created_at.format("%Y-%m-%d");
                println!("{made}  {:10}  {}", token.role.to_string(), token.name);
            }
        }
        Tokens::Create { name, role } => println!("{}", admin.create_token(name, *role).await?),
        Tokens::Revoke { name } => explain_not_found(
            admin.revoke_token_named(name).await,
            "no token has that name; `tftriage tokens list` shows them",
        )?,
    }
    Ok(())
}

async fn manage_people(admin: &Admin<'_>, action: &People) -> anyhow::Result<()> {
    match action {
        People::List => {
            for person in admin.people().await? {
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
            for credential in admin.credentials(purpose).await? {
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
