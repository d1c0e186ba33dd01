//! Deletes a report.

use super::update::lock;
use crate::domain::ReportId;
use crate::store::threads::upkeep;
use crate::store::{Database, Lock};

impl Database {
    /// Deletes a report, and what the bot has quoted of it. Its uploads are left to expire at once.
    pub async fn delete_report(&self, id: ReportId) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        lock(&mut transaction, id).await?;
        Lock::Grouping.share(&mut transaction).await?;
        sqlx::query!(
            "UPDATE uploads SET expires_at = now(), job_id = NULL, name = NULL, sealed_words = NULL WHERE report_id = $1",
            id.0
        )
        .execute(&mut *transaction)
        .await?;
        upkeep::outdate_comments(&mut transaction, id).await?;
        upkeep::mark_report_deleted(&mut transaction, id).await?;
        sqlx::query!("DELETE FROM reports WHERE id = $1", id.0).execute(&mut *transaction).await?;
        transaction.commit().await
    }
}
