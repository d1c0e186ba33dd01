//! Reading one report, as far as the caller may see it.

use tftriage_intake::ReceiptKey;

use super::originals::Original;
use super::view::{self, ReportView};
use crate::domain::ReportId;
use crate::domain::access::{Caller, Maintainer};
use crate::domain::access_log::{About, LogEntry};
use crate::domain::groups::Group;
use crate::domain::inbox::InboxIssue;
use crate::domain::reports::Audience;
use crate::domain::threads::ThreadSummary;
use crate::service::{Service, ServiceError};

/// What maintainers see beside a report.
#[derive(Default)]
pub struct MaintainerDetails {
    pub originals: Vec<Original>,
    /// Whether the service gave up on an upload, which can be tried again.
    pub can_retry: bool,
    pub accesses: Vec<LogEntry>,
    pub groups: Vec<Group>,
    /// Other groups that resemble the first of its own.
    pub similar: Vec<Group>,
    /// The issue that the report follows.
    pub thread: Option<ThreadSummary>,
    pub issue: Option<InboxIssue>,
}

impl Service {
    /// Returns a report as the caller may see it, with what is known of its bugs, or `None` if there is none.
    pub(in crate::service) async fn find_report(
        &self,
        id: ReportId,
        caller: &Caller,
    ) -> anyhow::Result<Option<ReportView>> {
        let Some(report) = self.database.report(id).await? else { return Ok(None) };
        let mut view = ReportView::new(report, caller);
        self.add_known_bugs(std::slice::from_mut(&mut view)).await?;
        Ok(Some(view))
    }

    /// Returns a report that must exist, as the caller may see it.
    pub async fn read_report(&self, id: ReportId, caller: &Caller) -> Result<ReportView, ServiceError> {
        self.find_report(id, caller).await?.ok_or(ServiceError::NotFound)
    }

    /// Returns a report as the caller may see it, with what its provider's source says.
    pub async fn read_report_with_source(
        &self,
        id: ReportId,
        caller: &Caller,
    ) -> Result<ReportView, ServiceError> {
        let mut view = self.read_report(id, caller).await?;
        self.add_source_answer(&mut view, None).await?;
        Ok(view)
    }

    /// Returns a report as its author sees it. With any other key, it is not found.
    pub async fn read_receipt(&self, id: ReportId, key: &ReceiptKey) -> Result<ReportView, ServiceError> {
        let report = self.read_report_with_source(id, &Caller::Holder(key.clone())).await?;
        if report.audience != Audience::Author {
            return Err(ServiceError::NotFound);
        }
        Ok(report)
    }

    /// Gathers what maintainers see beside a report.
    pub async fn maintainer_details(
        &self,
        report: &ReportView,
        _: &Maintainer,
    ) -> Result<MaintainerDetails, ServiceError> {
        let uploads = self.database.uploads(report.id).await?;
        let group_ids = report.group_ids();
        let groups = self.database.groups(&group_ids).await?;
        let mut similar = match group_ids.first() {
            Some(&first) => self.database.similar_groups(first).await?,
            None => Vec::new(),
        };
        similar.retain(|group| !group_ids.contains(&group.id));
        Ok(MaintainerDetails {
            originals: Original::among(&uploads),
            can_retry: uploads.iter().any(|upload| upload.is_unread),
            accesses: self.database.log_entries(About::Report(report.id), None).await?,
            groups,
            similar,
            thread: self.database.thread_of(report.id).await?,
            issue: self.inbox_issue(report.id).await?,
        })
    }

    /// Returns who the caller is to a report.
    pub(super) async fn audience(&self, id: ReportId, caller: &Caller) -> Result<Audience, ServiceError> {
        let report = self.database.report(id).await?.ok_or(ServiceError::NotFound)?;
        Ok(view::audience(&report, caller))
    }
}
