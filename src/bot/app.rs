//! Chooses whom the bot acts as: the stored GitHub App, or the owner of the token in the settings.

use anyhow::Context;

use super::Bot;
use crate::domain::access::Maintainer;
use crate::domain::threads::Repository;
use crate::forge::RepoClient;
use crate::forge::app::GitHubApp;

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

    /// Returns a client for a repository, with its installation's token, or else with the one from the settings.
    pub(super) async fn client_for(&self, repository: &Repository) -> anyhow::Result<RepoClient<'_>> {
        let client = self.forge.repo(repository.name.clone());
        match repository.installation_id.zip(self.app().await?) {
            Some((installation, app)) => {
                Ok(client.with_token(self.tokens.get(&self.forge, &app, installation).await?))
            }
            None => Ok(client),
        }
    }
}
