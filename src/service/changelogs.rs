//! Importing, listing and removing providers' changelogs.

use tftriage_engine::changelog;

use super::access::admin::Admin;
use super::{Service, ServiceError};
use crate::domain::ProviderName;
use crate::domain::access::Maintainer;
use crate::domain::access_log::{About, Action};
use crate::domain::changelogs::Changelog;
use crate::store::access::log;
use crate::store::groups::fixes;

pub const MAX_CHANGELOG_BYTES: usize = 16 << 20;

impl Service {
    /// Lists the changelogs that have been imported.
    pub async fn changelogs(&self, _: &Maintainer) -> Result<Vec<Changelog>, ServiceError> {
        Ok(self.database.changelogs().await?)
    }
}

impl Admin<'_> {
    /// Replaces what is known of the provider's fixes, and returns the number of entries.
    pub async fn import_changelog(&self, provider: &str, file: &[u8]) -> Result<usize, ServiceError> {
        let provider: ProviderName = provider.parse().map_err(ServiceError::Invalid)?;
        if file.len() > MAX_CHANGELOG_BYTES {
            return Err(ServiceError::Invalid("The changelog is larger than 16 MiB."));
        }

        let entries = changelog::entries(provider.as_str(), &tftriage_intake::decode(file))
            .map_err(|error| ServiceError::Invalid(error.message()))?;
        let mut transaction = self.database.begin().await?;
        fixes::replace(&mut transaction, &provider, &entries).await?;
        log::write(&mut transaction, self.name, Action::ImportedChangelog, About::Site, provider.as_str())
            .await?;
        transaction.commit().await?;
        Ok(entries.len())
    }

    /// Forgets a provider's changelog.
    pub async fn remove_changelog(&self, provider: &str) -> Result<(), ServiceError> {
        let provider: ProviderName = provider.parse().map_err(|_| ServiceError::NotFound)?;
        let mut transaction = self.database.begin().await?;
        if !fixes::remove(&mut transaction, &provider).await? {
            return Err(ServiceError::NotFound);
        }
        log::write(&mut transaction, self.name, Action::RemovedChangelog, About::Site, provider.as_str())
            .await?;
        Ok(transaction.commit().await?)
    }
}
