//! Deletes a report.

use crate::domain::ReportId;
use crate::domain::access::Caller;
use crate::domain::access_log::{About, Action};
use crate::service::{Service, ServiceError};

impl Service {
    /// Deletes a report with its text and its originals, if the caller may.
    pub async fn delete_report(&self, id: ReportId, caller: &Caller) -> Result<(), ServiceError> {
        if !self.audience(id, caller).await?.may_delete() {
            return Err(ServiceError::NeedsReceipt);
        }
        Ok(self.erase_report(id, caller.name()).await?)
    }

    /// Deletes a report with its text and its originals, without asking whether the actor may.
    pub(in crate::service) async fn erase_report(&self, id: ReportId, actor: &str) -> anyhow::Result<()> {
        self.database.log(actor, Action::DeletedReport, About::Report(id), "").await?;
        self.database.delete_report(id).await?;
        // A group's summary holds words of its latest report.
        self.database.refresh_summaries().await?;
        self.remove_expired().await;
        Ok(())
    }
}
