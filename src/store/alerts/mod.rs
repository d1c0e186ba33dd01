//! Raises alerts, and lists them.

use sqlx::types::Json;

use super::{Database, jobs};
use crate::domain::AlertId;
use crate::domain::alerts::Alert;
use crate::domain::jobs::{Job, Lane, SendAlert};

impl Database {
    /// Adds the alerts that are due, each with the job that sends it if there is a webhook.
    pub async fn raise_alerts(&self, has_webhook: bool) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        let raised =
            sqlx::query_file_scalar!("src/store/alerts/raise.sql").fetch_all(&mut *transaction).await?;
        for alert in raised.into_iter().filter(|_| has_webhook) {
            jobs::enqueue(&mut transaction, &Job::SendAlert(SendAlert { alert }), Lane::Alerts).await?;
        }
        transaction.commit().await
    }

    /// Lists alerts, the newest first.
    pub async fn alerts(&self, before: Option<AlertId>, limit: i64) -> sqlx::Result<Vec<Alert>> {
        self.alerts_between(0, before.map_or(i64::MAX, |id| id.0), limit).await
    }

    pub async fn alert(&self, id: AlertId) -> sqlx::Result<Option<Alert>> {
        Ok(self.alerts_between(id.0, id.0 + 1, 1).await?.pop())
    }

    async fn alerts_between(&self, first: i64, end: i64, limit: i64) -> sqlx::Result<Vec<Alert>> {
        let alerts = sqlx::query_file_scalar!("src/store/alerts/list.sql", first, end, limit);
        Ok(alerts.fetch_all(&self.pool).await?.into_iter().map(|alert| alert.0).collect())
    }

    pub async fn mark_alert_sent(&self, id: AlertId) -> sqlx::Result<()> {
        sqlx::query!("UPDATE alerts SET sent_at = now() WHERE id = $1", id.0)
            .execute(&self.pool)
            .await
            .map(drop)
    }
}
