//! Groups of findings that are one bug, and maintainers' decisions about them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, Serialize};
use strum::{Display, EnumIter, EnumString};
use tftriage_engine::{Cause, ErrorKind, FingerprintParts, Owner, PartName};
use utoipa::ToSchema;

use super::changelogs::Fix;
use super::release::{ProductName, release_name};
use super::{GroupId, ReportId};

/// How far maintainers have got with a bug.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter, ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GroupStatus {
    New,
    Confirmed,
    /// Maintainers are waiting for information from a reporter.
    Waiting,
    Fixed,
    Ignored,
}

/// The findings, across reports, that are one bug.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Group {
    pub id: GroupId,
    /// The fingerprint of its findings. It is null for a group that was split off by hand.
    pub fingerprint: Option<String>,
    #[schema(value_type = Vec<String>)]
    pub fingerprint_parts: FingerprintParts,
    pub merged_into: Option<GroupId>,
    /// The kind of its latest finding. Like the owner, it is null while the group has no reports.
    pub kind: Option<ErrorKind>,
    pub cause: Cause,
    pub owner: Option<Owner>,
    /// The provider, or null where the bug spans several.
    pub provider: Option<String>,
    pub resource_type: Option<String>,
    pub providers: Vec<String>,
    pub resource_types: Vec<String>,
    #[serde(flatten)]
    pub decisions: Decisions,
    /// Whether it has been reported from the fixed version or a later one, and nobody has cleared that.
    pub is_regressed: bool,
    /// Whether it had at least three reports in seven days, and twice as many as in the seven before.
    pub is_growing: bool,
    pub report_count: i64,
    pub first_seen: Option<DateTime<Utc>>,
    pub last_seen: Option<DateTime<Utc>>,
    /// The number of reports on each of the last 14 days, the oldest first.
    pub daily: Vec<i64>,
    /// The 30 highest versions that it was reported from.
    pub provider_versions: Vec<Tally>,
    pub terraform_versions: Vec<Tally>,
}

impl Group {
    /// Returns the product whose release would fix it, unless that could be any of several providers.
    pub fn product_to_fix(&self) -> Option<ProductName> {
        if self.owner == Some(Owner::Core) || self.providers.is_empty() {
            return Some(ProductName::core());
        }
        self.provider.as_deref().map(ProductName::named)
    }

    /// Returns the bug in a few words, none of which is a reporter's name for anything.
    pub fn title(&self) -> String {
        let upstream_type = self.fingerprint_parts.get(PartName::UpstreamType);
        let subject = upstream_type.or(self.resource_type.as_deref()).or(self.provider.as_deref());
        let title: Vec<_> = subject.into_iter().chain(self.fingerprint_parts.detail()).collect();
        if title.is_empty() {
            self.kind.map_or("No reports", ErrorKind::label).to_owned()
        } else {
            title.join(" · ")
        }
    }
}

/// What maintainers have decided about a group.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Decisions {
    pub status: GroupStatus,
    /// The version with the fix. Reporters see this, and the workaround.
    pub fixed_in: Option<String>,
    /// Whose version that is.
    pub fixed_product: Option<ProductName>,
    pub workaround: Option<String>,
    pub corrected_cause: Option<Cause>,
    pub corrected_owner: Option<Owner>,
}

impl Decisions {
    /// Returns the release with the fix, with its product's name.
    pub fn fixed_release(&self) -> Option<String> {
        Some(release_name(self.fixed_product.as_ref(), self.fixed_in.as_ref()?))
    }

    /// Returns each decision's name, with its value in words.
    pub fn in_words(&self) -> [(&'static str, Option<String>); 5] {
        [
            ("status", Some(self.status.to_string())),
            ("fixed version", self.fixed_release()),
            ("workaround", self.workaround.clone()),
            ("corrected cause", self.corrected_cause.map(|cause| cause.to_string())),
            ("corrected owner", self.corrected_owner.map(|owner| owner.to_string())),
        ]
    }
}

/// A decision that someone else has changed since a form was loaded.
#[derive(Debug)]
pub struct Conflict {
    pub name: &'static str,
    pub theirs: Option<String>,
    pub yours: Option<String>,
}

/// The reports that were split off from a group, and are now in another.
pub struct SplitOff {
    pub group: GroupId,
    pub report_count: i64,
}

/// A value, and how often it occurs.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Tally {
    pub value: String,
    pub count: i64,
}

/// An issue in a tracker that is linked to a group.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Issue {
    pub url: String,
    /// Whether reporters of this bug are sent to the issue.
    pub is_public: bool,
    /// Whether it is open. This is known only where the bot reads the issue.
    #[serde(default)]
    pub is_open: Option<bool>,
}

/// The group of a report's findings with one fingerprint.
pub struct Membership {
    pub report: ReportId,
    pub fingerprint: String,
    pub group: GroupId,
    pub decisions: Decisions,
    /// The first three public issues: those that a maintainer linked, and then the oldest.
    pub public_issues: Vec<String>,
}

/// One thing that a maintainer does to a group.
pub enum Edit {
    Change(Change),
    Note(String),
    MergeInto(GroupId),
    Unmerge,
    Split(Vec<ReportId>),
    Link(Issue),
    Unlink(String),
}

/// A change to a group's decisions. A field that is left out stays as it is, and null clears it.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Change {
    pub status: Option<GroupStatus>,
    /// The version with the fix, which also sets the status `fixed`. Reporters see it.
    #[serde(deserialize_with = "present")]
    pub fixed_in: Option<Option<String>>,
    /// Whose version that is: a provider's short name, or `terraform`. Without it, the one that has the bug.
    pub fixed_product: Option<String>,
    /// What reporters are told to do until then.
    #[serde(deserialize_with = "present")]
    pub workaround: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    pub corrected_cause: Option<Option<Cause>>,
    #[serde(deserialize_with = "present")]
    pub corrected_owner: Option<Option<Owner>>,
    /// The decisions that the author of the change saw. It is refused if it would overwrite others.
    #[serde(skip)]
    pub seen: Option<Decisions>,
}

/// Tells a field that is null from one that is left out.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

/// What is known about a finding's bug, as far as its reporter may see it.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct KnownBug {
    /// The fingerprint of the findings that this is about.
    pub fingerprint: String,
    pub group_id: GroupId,
    /// Whether a maintainer has set their cause or owner.
    pub is_corrected: bool,
    pub fixed_in: Option<String>,
    /// Whose version that is.
    pub fixed_product: Option<ProductName>,
    /// Whether the report's version of it is before the fix. Null if either is not known.
    pub should_upgrade: Option<bool>,
    pub workaround: Option<String>,
    pub issues: Vec<String>,
    /// Later changelog entries that name the resource type and the attribute.
    pub may_be_fixed_in: Vec<Fix>,
}

impl KnownBug {
    /// Returns the release with the fix, with its product's name.
    pub fn fixed_release(&self) -> Option<String> {
        Some(release_name(self.fixed_product.as_ref(), self.fixed_in.as_ref()?))
    }

    /// Returns the best of the changelog entries, if that is a bug fix.
    pub fn likely_fix(&self) -> Option<&Fix> {
        self.may_be_fixed_in.first().filter(|fix| fix.is_bug_fix)
    }
}
