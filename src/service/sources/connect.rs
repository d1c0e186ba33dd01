//! Connecting providers to their repositories, and listing those.

use crate::domain::ProviderName;
use crate::domain::access::Maintainer;
use crate::domain::access_log::{About, Action};
use crate::domain::jobs::{FetchSource, Job, Lane};
use crate::domain::sources::{ConnectedSource, Location};
use crate::service::access::admin::Admin;
use crate::service::{Service, ServiceError};
use crate::store::access::log;
use crate::store::{jobs, sources};

impl Service {
    /// Lists the connected repositories.
    pub async fn sources(&self, _: &Maintainer) -> Result<Vec<ConnectedSource>, ServiceError> {
        Ok(self.database.sources().await?)
    }

    /// Returns the repository that a provider is connected to.
    pub async fn source(&self, provider: &ProviderName) -> anyhow::Result<Option<ConnectedSource>> {
        Ok(self.database.sources().await?.into_iter().find(|source| source.provider == *provider))
    }
}

impl Admin<'_> {
    /// Connects a provider to a repository that a request names, which cannot be one of the server's folders.
    pub async fn connect_remote_source(
        &self,
        provider: &str,
        repository: &str,
        may_be_public: bool,
    ) -> Result<(), ServiceError> {
        let provider = provider.parse().map_err(ServiceError::Invalid)?;
        match repository.parse().map_err(ServiceError::Invalid)? {
            Location::Folder(_) => Err(ServiceError::Invalid(
                "A folder can be connected only on the server, with `tftriage import source`.",
            )),
            location => self.connect_source(provider, &location, may_be_public).await,
        }
    }

    /// Connects a provider to a repository, in place of any other, and has that fetched.
    pub async fn connect_source(
        &self,
        provider: ProviderName,
        location: &Location,
        may_be_public: bool,
    ) -> Result<(), ServiceError> {
        let mut transaction = self.database.begin().await?;
        sources::connect(&mut transaction, &provider, location, may_be_public).await?;
        let readers = if may_be_public { "anyone" } else { "maintainers" };
        let detail = format!("{provider} to {location}, for {readers}");
        log::write(&mut transaction, self.name, Action::ConnectedSource, About::Site, &detail).await?;
        jobs::enqueue(&mut transaction, &Job::FetchSource(FetchSource { provider }), Lane::Fetches).await?;
        Ok(transaction.commit().await?)
    }

    /// Forgets a provider's repository, and all that it said about reports.
    pub async fn disconnect_source(&self, provider: &str) -> Result<(), ServiceError> {
        let provider: ProviderName = provider.parse().map_err(|_| ServiceError::NotFound)?;
        let mut transaction = self.database.begin().await?;
        if !sources::disconnect(&mut transaction, &provider).await? {
            return Err(ServiceError::NotFound);
        }
        log::write(&mut transaction, self.name, Action::DisconnectedSource, About::Site, provider.as_str())
            .await?;
        Ok(transaction.commit().await?)
    }
}
