//! Analyses all outdated reports again in one go, for `tftriage reanalyze`.

use std::sync::Arc;

use crate::domain::ReportId;
use crate::service::Service;

impl Service {
    /// Marks every report as outdated, as is needed after patterns have been added.
    pub async fn mark_all_outdated(&self) -> anyhow::Result<()> {
        Ok(self.database.mark_all_outdated().await?)
    }

    /// Analyses each outdated report again, and passes on what [`Self::reanalyse`] returned for it.
    pub async fn reanalyse_outdated(
        self: &Arc<Self>,
        mut on_report: impl FnMut(ReportId, anyhow::Result<bool>),
    ) -> anyhow::Result<()> {
        let mut last = None;
        while let ids = self.database.outdated_reports(last).await?
            && !ids.is_empty()
        {
            for id in ids {
                on_report(id, self.reanalyse(id).await);
                last = Some(id);
            }
        }
        Ok(())
    }
}
