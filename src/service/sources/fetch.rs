//! Keeps the mirrors of the connected repositories fresh.

use std::sync::Arc;

use chrono::{TimeDelta, Utc};
use tftriage_source::Source;

use crate::domain::jobs::{FetchSource, Job, Lane};
use crate::domain::sources::ConnectedSource;
use crate::service::Service;
use crate::store::mirrors::FetchError;
use crate::store::sources::Fetched;

const FETCH_INTERVAL: TimeDelta = TimeDelta::minutes(15);

/// How to reach a repository.
pub struct Remote {
    pub address: String,
    /// The token to use if a fetch without one is refused.
    pub token: Option<String>,
}

impl Service {
    /// Queues the fetches that are due, and deletes the mirrors that nothing needs. Errors are logged.
    pub async fn tend_mirrors(&self) {
        let tended = async {
            for ConnectedSource { provider, checked_at, .. } in self.database.sources().await? {
                if checked_at.is_some_and(|time| time + FETCH_INTERVAL < Utc::now()) {
                    self.enqueue_once(&Job::FetchSource(FetchSource { provider }), Lane::Fetches).await?;
                }
            }
            self.mirrors.keep_only(self.database.sources()).await
        };
        if let Err(error) = tended.await {
            tracing::warn!("the mirrors could not be tended: {error:#}");
        }
    }

    /// Returns whether this process's mirror is as the last fetch by any process found the repository.
    pub async fn has_current_mirror(&self, source: &ConnectedSource) -> bool {
        source.state.is_some() && self.mirrors.state(source).await == source.state
    }

    /// Fetches a repository, and records how that went.
    pub async fn fetch_source(
        self: &Arc<Self>,
        source: &ConnectedSource,
        remote: &Remote,
    ) -> anyhow::Result<()> {
        let is_open_to_all = match self.fetch_mirror(source, remote).await {
            Ok(is_open_to_all) => is_open_to_all,
            Err(error) => {
                return self.record_failed_fetch(source, &format!("It could not be fetched: {error}.")).await;
            }
        };
        let state = self.mirrors.state(source).await.unwrap_or_default();
        let mut summary = None;
        if source.state.as_ref() != Some(&state) {
            let (path, provider) = (self.mirrors.path(source), source.provider.clone());
            match self
                .run_blocking(move |_| Source::open(&path, None)?.summary(Some(provider.as_str())))
                .await?
            {
                Ok(read) => summary = Some(read),
                Err(error) => {
                    return self.record_failed_fetch(source, &format!("It cannot be used: {error}.")).await;
                }
            }
        }
        Ok(self.database.record_fetch(source, &Fetched { state, is_open_to_all, summary }).await?)
    }

    /// Records why a repository is out of reach, for the settings page.
    pub async fn record_failed_fetch(&self, source: &ConnectedSource, reason: &str) -> anyhow::Result<()> {
        tracing::warn!(provider = %source.provider, "a repository could not be fetched; the settings page says why");
        Ok(self.database.record_failed_fetch(source, reason).await?)
    }

    /// Fetches a mirror, and returns whether that worked without the token.
    async fn fetch_mirror(&self, source: &ConnectedSource, remote: &Remote) -> Result<bool, FetchError> {
        match (self.mirrors.fetch(source, &remote.address, None).await, &remote.token) {
            (Ok(()), _) => Ok(true),
            (Err(FetchError::NotFound), Some(token)) => {
                self.mirrors.fetch(source, &remote.address, Some(token)).await?;
                Ok(false)
            }
            (Err(error), _) => Err(error),
        }
    }
}
