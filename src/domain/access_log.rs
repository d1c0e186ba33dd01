//! The entries of the access log, which records who downloaded or changed what.

use chrono::{DateTime, Utc};
use serde::Serialize;
use strum::IntoStaticStr;
use utoipa::ToSchema;

use super::{GroupId, ReportId};

/// What was done. The names are stored, so none is ever changed.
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
    RemovedChangelog,
    ConnectedSource,
    DisconnectedSource,
    ConfiguredBot,
    MarkedRotated,
    Triaged,
    UndidTriage,
    RenewedFeed,
}

/// What an entry is about.
#[derive(Clone, Copy)]
pub enum About {
    Site,
    Report(ReportId),
    Group(GroupId),
}

/// One download or change.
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
    /// Returns the cursor of the next page, or `None` if this page is not full.
    pub fn cursor_after(page: &[Self]) -> Option<i64> {
        page.get(99).map(|last| last.id)
    }
}

/// Who changes a group.
#[derive(Clone, Copy)]
pub enum Actor<'a> {
    /// A maintainer, by the name that the log shows.
    Person(&'a str),
    /// The service, when a newer analyser gives a bug another fingerprint.
    Reanalysis,
}

impl<'a> Actor<'a> {
    /// Returns the name that the log shows.
    pub fn name(self) -> &'a str {
        match self {
            Self::Person(name) => name,
            Self::Reanalysis => "reanalysis",
        }
    }
}
