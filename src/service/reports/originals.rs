//! The uploaded files as they were sent, which maintainers can download until they expire.

use chrono::{DateTime, Utc};
use tftriage_intake::Spool;

use crate::domain::access::Maintainer;
use crate::domain::access_log::{About, Action};
use crate::domain::{ReportId, UploadId};
use crate::service::{Service, ServiceError};
use crate::store::reports::uploads::Upload;

/// An uploaded file that is still kept.
pub struct Original {
    pub id: UploadId,
    pub size: i64,
    pub expires_at: DateTime<Utc>,
}

impl Original {
    /// Picks the files out of a report's uploads. A paste is never given out.
    pub(super) fn among(uploads: &[Upload]) -> Vec<Self> {
        let files = uploads.iter().filter(|upload| !upload.is_paste);
        files.map(|upload| Self { id: upload.id, size: upload.size, expires_at: upload.expires_at }).collect()
    }
}

impl Service {
    /// Lists a report's originals, in the order in which they were sent.
    pub async fn originals(&self, report: ReportId, _: &Maintainer) -> Result<Vec<Original>, ServiceError> {
        Ok(Original::among(&self.database.uploads(report).await?))
    }

    /// Logs the download of an original, and then returns its content.
    pub async fn download_original(
        &self,
        report: ReportId,
        id: UploadId,
        maintainer: &Maintainer,
    ) -> Result<Spool, ServiceError> {
        if !self.originals(report, maintainer).await?.iter().any(|original| original.id == id) {
            return Err(ServiceError::NotFound);
        }
        self.database.log(&maintainer.name, Action::DownloadedOriginal, About::Report(report), "").await?;
        Ok(self.blobs.get(id, &self.keys.sealing).await?)
    }
}
