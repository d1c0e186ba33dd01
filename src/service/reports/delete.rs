//! Deleting a report at the wish of its author or a maintainer.

use crate::domain::ReportId;
use crate::domain::access::Caller;
use crate::service::{Service, ServiceError};

impl Service {
    /// Deletes a report with its text and its originals, if the caller may.
    pub async fn delete_report(&self, id: ReportId, caller: &Caller) -> Result<(), ServiceError> {
        if !self.audience(id, caller).await?.may_delete() {
            return Err(ServiceError::NeedsReceipt);
        }
        Ok(self.erase_report(id, caller.name()).await?)
    }
}
