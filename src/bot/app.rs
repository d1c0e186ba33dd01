//! Chooses whom the bot acts as: the stored GitHub App, or the owner of the token in the settings.

use anyhow::Context;
use reqwest::StatusCode;

use super::Bot;
use crate::domain::access::Maintainer;
use crate::domain::threads::{Repository, RepositoryName};
use crate::forge::app::GitHubApp;
use crate::forge::{ForgeError, RepoClient, RepoInfo};

impl Bot {
    /// Returns the GitHub App, if an admin has created one.
    pub async fn app(&self) -> anyhow::Result<Option<GitHubApp>> {
        let Some(json) = self.service.app_credentials().await? else { return Ok(None) };
        // The parser's message may quote the App's key.
        serde_json::from_slice(&json).ok().context("the stored App cannot be read").map(Some)
    }

    /// Stores a new App, which the bot acts as from now on.
    pub async fn adopt_app(&self, app: &GitHubApp, admin: &Maintainer) -> anyhow::Result<()> {
        self.service.save_app_credentials(&app.slug, &serde_json::to_vec(app)?, admin).await?;
        self.tokens.clear().await;
        Ok(())
    }

    /// Asks the forge about a repository, and records for the bot's page whether it let the bot in.
    pub(super) async fn check_access(
        &self,
        client: &RepoClient<'_>,
        repository: &Repository,
    ) -> anyhow::Result<RepoInfo> {
        let (name, info) = (&repository.name, client.info().await);
        match &info {
            // Anyone may look at a public repository, so that does not show that the bot can work there.
            Ok(_) if !client.has_token() && repository.mode.is_some() => {}
            Ok(_) => self.service.record_access(name, None).await?,
            Err(error) => self.record_refusal(name, error).await?,
        }
        Ok(info?)
    }

    async fn record_refusal(&self, name: &RepositoryName, error: &ForgeError) -> anyhow::Result<()> {
        let reason = match error {
            ForgeError::Status(StatusCode::UNAUTHORIZED) => {
                "The forge refuses the bot's token or App: it has expired or been revoked."
            }
            ForgeError::Status(StatusCode::FORBIDDEN | StatusCode::NOT_FOUND) => {
                "The bot's token or App has no access to this repository."
            }
            _ => return Ok(()),
        };
        self.service.record_access(name, Some(reason)).await
    }

    /// Returns a client for a repository, with its installation's token, or else with the one from the settings.
    pub(super) async fn client_for(&self, repository: &Repository) -> anyhow::Result<RepoClient<'_>> {
        let client = self.forge.repo(repository.name.clone());
        match repository.installation_id.zip(self.app().await?) {
            Some((installation, app)) => {
                let token = self.tokens.get(&self.forge, &app, installation).await;
                if let Some(error) = token.as_ref().err().and_then(|error| error.downcast_ref()) {
                    self.record_refusal(&repository.name, error).await?;
                }
                Ok(client.with_token(token?))
            }
            None => Ok(client),
        }
    }
}
