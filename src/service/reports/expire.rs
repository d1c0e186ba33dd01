//! Removes what is no longer to be kept.

use crate::service::Service;
use crate::store::reports::uploads;

impl Service {
    /// Removes expired uploads, rate counts and credentials. An error is only logged, since the next call finds the rest.
    pub async fn remove_expired(&self) {
        if let Err(error) = self.try_remove_expired().await {
            tracing::error!("expired data could not be removed: {error:#}");
        }
    }

    async fn try_remove_expired(&self) -> anyhow::Result<()> {
        loop {
            let mut transaction = self.database.begin().await?;
            let expired = uploads::take_expired(&mut transaction).await?;
            for &id in &expired {
                self.blobs.delete(id).await?;
            }
            transaction.commit().await?;
            if expired.is_empty() {
                break;
            }
        }
        self.database.forget_old_submissions().await?;
        Ok(self.database.forget_expired_credentials().await?)
    }
}
