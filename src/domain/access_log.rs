//! The entries of the access log, which records who downloaded or changed what.

use chrono::{DateTime, Utc};
use serde::Serialize;
use strum::IntoStaticStr;
use utoipa::ToSchema;

use super::{GroupId, ReportId};

#[derive(Debug, Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    DownloadedOriginal,
    DeletedReport,
    Exported,
    Noted,
    Changed,
    Merged,
    Unmerged,
    Split,
    LinkedIssue,
    UnlinkedIssue,
    SignedIn,
    SignedOut,
    CreatedSignInLink,
    CreatedToken,
    RevokedToken,
    RevokedSession,
    RevokedSignInLink,
    RevokedPerson,
    ReadmittedPerson,
    ImportedChangelog,
    ConfiguredBot,
    MarkedRotated,
}

#[derive(Clone, Copy)]
pub enum About {
    Site,
    Report(ReportId),
    Group(GroupId),
}

#[derive(Serialize, ToSchema)]
pub struct LogEntry {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub actor: String,
    pub action: String,
    pub report_id: Option<ReportId>,
    pub group_id: Option<GroupId>,
    pub detail: String,
}

impl LogEntry {
    /// `None` if the page is not full, and so the last.
    pub fn cursor_after(page: &[Self]) -> Option<i64> {
        page.get(99).map(|last| last.id)
    }
}
