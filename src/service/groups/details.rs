//! What maintainers see of one group.

use crate::domain::GroupId;
use crate::domain::access::{Caller, Maintainer};
use crate::domain::access_log::{About, LogEntry};
use crate::domain::changelogs::Fix;
use crate::domain::groups::{Group, Issue, SplitOff};
use crate::domain::search::query::Search;
use crate::domain::search::{Cursor, ListedReport, Page, Selection, Sort};
use crate::service::reports::view::ReportView;
use crate::service::{Service, ServiceError};

const REPORTS_PER_PAGE: u16 = 20;

/// A group, with what maintainers have done to it.
pub struct GroupDetails {
    pub group: Group,
    /// The groups that were merged directly into it.
    pub merged: Vec<Group>,
    pub issues: Vec<Issue>,
    /// The newest notes and changes.
    pub history: Vec<LogEntry>,
}

/// What helps a maintainer to judge a group.
pub struct GroupEvidence {
    pub reports: Page<ListedReport>,
    pub similar: Vec<Group>,
    pub split_off: Vec<SplitOff>,
    /// The changelog entries that may fix the first of those reports.
    pub fixes: Vec<Fix>,
    /// The first of those reports, with what the provider's source says.
    pub latest: Option<ReportView>,
}

impl Service {
    /// Returns a group with its merges, issues and history.
    pub async fn group_details(&self, id: GroupId, _: &Maintainer) -> Result<GroupDetails, ServiceError> {
        Ok(GroupDetails {
            group: self.database.group(id).await?.ok_or(ServiceError::NotFound)?,
            merged: self.database.merged_groups(id).await?,
            issues: self.database.issues(id).await?,
            history: self.database.log_entries(About::Group(id), None).await?,
        })
    }

    /// Returns a page of a group's reports, the newest first, with similar groups and likely fixes.
    pub async fn group_evidence(
        &self,
        id: GroupId,
        cursor: Option<Cursor>,
        maintainer: &Maintainer,
    ) -> Result<GroupEvidence, ServiceError> {
        let selection =
            Selection { search: Search::in_group(id), sort: Sort::Latest, cursor, limit: REPORTS_PER_PAGE };
        let reports = self.database.list_reports(&selection).await?;
        let latest: Vec<_> = reports.items.first().and_then(ListedReport::matched).into_iter().collect();
        let fixes = self.database.fixes(&latest).await?.concat();
        let mut latest = None;
        if let Some(listed) = reports.items.first() {
            latest = self.find_report(listed.id, &Caller::Maintainer(maintainer.clone())).await?;
        }
        if let Some(view) = &mut latest {
            self.add_source_answer(view, None).await?;
        }
        Ok(GroupEvidence {
            reports,
            similar: self.database.similar_groups(id).await?,
            split_off: self.database.split_off(id).await?,
            fixes,
            latest,
        })
    }
}
