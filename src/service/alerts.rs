//! Raising alerts, their history, and the key of their feed.

use subtle::ConstantTimeEq;

use super::{Service, ServiceError};
use crate::domain::access::Maintainer;
use crate::domain::access_log::{About, Action};
use crate::domain::alerts::Alert;
use crate::domain::{AlertId, Sealed};

const PAGE_SIZE: usize = 50;
const FEED_SECRET: &str = "alert_feed";

/// One page of alerts, the newest first.
pub struct AlertPage {
    pub alerts: Vec<Alert>,
    pub next: Option<AlertId>,
}

impl Service {
    /// Raises the alerts that are due. Errors are logged.
    pub async fn raise_alerts(&self, has_webhook: bool) {
        if let Err(error) = self.database.raise_alerts(has_webhook).await {
            tracing::error!("alerts could not be raised: {error}");
        }
    }

    /// Returns an alert for the webhook, unless what it was about is gone.
    pub async fn alert(&self, id: AlertId) -> anyhow::Result<Option<Alert>> {
        Ok(self.database.alert(id).await?)
    }

    pub async fn mark_alert_sent(&self, id: AlertId) -> anyhow::Result<()> {
        Ok(self.database.mark_alert_sent(id).await?)
    }

    /// Returns a page of the history.
    pub async fn alerts(&self, cursor: Option<AlertId>, _: &Maintainer) -> Result<AlertPage, ServiceError> {
        let mut alerts = self.database.alerts(cursor, PAGE_SIZE as i64 + 1).await?;
        let next = (alerts.len() > PAGE_SIZE).then(|| alerts[PAGE_SIZE - 1].id);
        alerts.truncate(PAGE_SIZE);
        Ok(AlertPage { alerts, next })
    }

    /// Returns the newest alerts to whoever has the feed's key.
    pub async fn feed(&self, key: &str) -> Result<Vec<Alert>, ServiceError> {
        let sealed = self.database.sealed_secret(FEED_SECRET).await?.ok_or(ServiceError::NotFound)?;
        if !bool::from(self.open_feed_key(&sealed)?.as_bytes().ct_eq(key.as_bytes())) {
            return Err(ServiceError::NotFound);
        }
        Ok(self.database.alerts(None, PAGE_SIZE as i64).await?)
    }

    /// Returns the key in the feed's address, and makes one if there is none.
    pub async fn feed_key(&self, _: &Maintainer) -> anyhow::Result<String> {
        self.open_feed_key(&self.database.first_sealed_secret(FEED_SECRET, &self.new_feed_key()?).await?)
    }

    /// Gives the feed another address, so that the former one stops working.
    pub async fn renew_feed_key(&self, admin: &Maintainer) -> anyhow::Result<()> {
        self.database.keep_sealed_secret(FEED_SECRET, &self.new_feed_key()?).await?;
        Ok(self.database.log(&admin.name, Action::RenewedFeed, About::Site, "").await?)
    }

    fn new_feed_key(&self) -> anyhow::Result<Sealed> {
        Ok(Sealed::seal(&rand::random::<[u8; 24]>(), &self.keys.sealing)?)
    }

    fn open_feed_key(&self, sealed: &Sealed) -> anyhow::Result<String> {
        Ok(hex::encode(sealed.open(&self.keys.sealing)?))
    }
}
