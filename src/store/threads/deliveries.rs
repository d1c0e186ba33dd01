//! The log of webhook deliveries.

use crate::domain::threads::Delivery;
use crate::store::Database;

impl Database {
    /// Logs a delivery, in place of any earlier try of it, and drops those that are older than 30 days.
    pub async fn record_delivery(
        &self,
        guid: &str,
        event: &str,
        subject: &str,
        outcome: &str,
    ) -> sqlx::Result<()> {
        sqlx::query!(
            "WITH old AS (DELETE FROM deliveries WHERE at < now() - interval '30 days' AND guid <> $1)
             INSERT INTO deliveries (guid, event, subject, outcome) VALUES ($1, $2, $3, $4)
             ON CONFLICT (guid) DO UPDATE SET at = now(), event = $2, subject = $3, outcome = $4",
            guid,
            event,
            subject,
            outcome,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Logs a refusal, in place of the last one for this reason.
    pub async fn record_refused_delivery(&self, reason: &str) -> sqlx::Result<()> {
        sqlx::query!(
            "INSERT INTO deliveries AS old (guid, event, subject, outcome) VALUES ('refused: ' || $1, '', '', 'refused: ' || $1)
             ON CONFLICT (guid) DO UPDATE SET at = now() WHERE old.at < now() - interval '1 second'",
            reason,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Lists the latest 50 deliveries.
    pub async fn deliveries(&self) -> sqlx::Result<Vec<Delivery>> {
        sqlx::query_as!(
            Delivery,
            "SELECT at, event, subject, outcome FROM deliveries ORDER BY at DESC LIMIT 50"
        )
        .fetch_all(&self.pool)
        .await
    }
}
