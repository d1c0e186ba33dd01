//! Groups of findings that are one bug, and maintainers' decisions about them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};
use tftriage_engine::{Cause, ErrorKind, Owner};
use utoipa::ToSchema;

use super::{GroupId, ReportId};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter, ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GroupStatus {
    New,
    Confirmed,
    /// For information from a reporter.
    Waiting,
    Fixed,
    Ignored,
}

/// The findings, across reports, that are one bug.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Group {
    pub id: GroupId,
    /// Null for a group that was split off by hand.
    pub fingerprint: Option<String>,
    pub fingerprint_parts: Vec<String>,
    pub merged_into: Option<GroupId>,
    /// Null, like the owner, while the group has no reports.
    pub kind: Option<ErrorKind>,
    pub cause: Cause,
    pub owner: Option<Owner>,
    /// Null where the bug spans several.
    pub provider: Option<String>,
    pub resource_type: Option<String>,
    pub providers: Vec<String>,
    pub resource_types: Vec<String>,
    #[serde(flatten)]
    pub decisions: Decisions,
    /// Since it was marked as fixed, it has been reported from that version or a later one.
    pub is_regressed: bool,
    /// At least three reports in seven days, and twice as many as in the seven before.
    pub is_growing: bool,
    pub report_count: i64,
    pub first_seen: Option<DateTime<Utc>>,
    pub last_seen: Option<DateTime<Utc>>,
    /// Reports on each of the last 14 days, the oldest first.
    pub daily: Vec<i64>,
    /// The 30 highest.
    pub provider_versions: Vec<Tally>,
    pub terraform_versions: Vec<Tally>,
}

impl Group {
    /// The bug in a few words, none of which is a reporter's name for anything.
    pub fn title(&self) -> String {
        let part = |name: &str| {
            self.fingerprint_parts.iter().find_map(|part| part.strip_prefix(name)?.strip_prefix(": "))
        };
        let subject = part("upstream type").or(self.resource_type.as_deref()).or(self.provider.as_deref());
        let detail = ["upstream attribute", "attribute", "function", "action", "fault", "code", "message"];
        let title: Vec<_> = subject.into_iter().chain(detail.into_iter().find_map(part)).collect();
        if title.is_empty() {
            self.kind.map_or("No reports", ErrorKind::label).to_owned()
        } else {
            title.join(" · ")
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Decisions {
    pub status: GroupStatus,
    /// Reporters see this, and the workaround.
    pub fixed_in: Option<String>,
    pub workaround: Option<String>,
    pub corrected_cause: Option<Cause>,
    pub corrected_owner: Option<Owner>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Tally {
    pub value: String,
    pub count: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Issue {
    pub url: String,
    /// Reporters of this bug are sent to a public issue.
    pub is_public: bool,
    /// Known where the bot reads the issue.
    #[serde(default)]
    pub is_open: Option<bool>,
}

/// The group of a report's findings with one fingerprint.
pub struct Membership {
    pub report: ReportId,
    pub fingerprint: String,
    pub group: GroupId,
    pub decisions: Decisions,
    /// Those that a maintainer linked, and then the oldest.
    pub public_issues: Vec<String>,
}
