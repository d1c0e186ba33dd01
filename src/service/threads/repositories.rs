//! Records what deliveries and the forge say about repositories.

use chrono::{DateTime, Utc};

use crate::domain::threads::{Mode, Repository, RepositoryName};
use crate::service::Service;

impl Service {
    /// Returns a repository, if it has ever sent a delivery or been imported.
    pub async fn repository(&self, name: &RepositoryName) -> anyhow::Result<Option<Repository>> {
        Ok(self.database.repository(name).await?)
    }

    /// Lists all repositories by name.
    pub async fn repositories(&self) -> anyhow::Result<Vec<Repository>> {
        Ok(self.database.repositories().await?)
    }

    /// Records a repository that a delivery names, and gives it a mode if it has none yet.
    pub async fn connect_repository(
        &self,
        name: &RepositoryName,
        is_private: bool,
        installation: Option<i64>,
        mode: Mode,
    ) -> anyhow::Result<Repository> {
        Ok(self.database.upsert_repository(name, is_private, installation, Some(mode)).await?)
    }

    /// Records a repository without giving it a mode. If it is private, its issues are hidden from strangers.
    pub async fn record_repository(&self, name: &RepositoryName, is_private: bool) -> anyhow::Result<()> {
        self.database.upsert_repository(name, is_private, None, None).await?;
        Ok(())
    }

    /// Stores what the forge itself says of a known repository, which may show that it was renamed or made public.
    pub async fn confirm_repository(
        &self,
        name: &RepositoryName,
        forge_id: i64,
        is_private: bool,
    ) -> anyhow::Result<Repository> {
        Ok(self.database.confirm_repository(name, forge_id, is_private).await?)
    }

    /// Stops the bot in all repositories of an installation. If the App comes back, they start in dry run again.
    pub async fn disconnect_installation(&self, installation: i64) -> anyhow::Result<()> {
        Ok(self.database.uninstall(installation, None).await?)
    }

    /// Stops the bot in the repositories that were removed from an installation.
    pub async fn disconnect_repositories(
        &self,
        installation: i64,
        names: &[RepositoryName],
    ) -> anyhow::Result<()> {
        Ok(self.database.uninstall(installation, Some(names)).await?)
    }

    /// Records why the forge refuses the bot in a repository, or that it does not.
    pub async fn record_access(&self, name: &RepositoryName, error: Option<&str>) -> anyhow::Result<()> {
        Ok(self.database.record_access(name, error).await?)
    }

    /// Logs that a delivery was refused. Anyone can send one, so each reason has one row, for the latest.
    pub async fn record_refused_delivery(&self, reason: &str) -> anyhow::Result<()> {
        Ok(self.database.record_refused_delivery(reason).await?)
    }

    /// Records the time up to which a repository's changed issues have been queued.
    pub async fn mark_caught_up(&self, name: &RepositoryName, to: DateTime<Utc>) -> anyhow::Result<()> {
        Ok(self.database.mark_caught_up(name, to).await?)
    }

    /// Logs a delivery for the bot's page.
    pub async fn record_delivery(
        &self,
        guid: &str,
        event: &str,
        subject: &str,
        outcome: &str,
    ) -> anyhow::Result<()> {
        Ok(self.database.record_delivery(guid, event, subject, outcome).await?)
    }
}
