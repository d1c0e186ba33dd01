//! Reading groups. `decisions` changes them, and `summaries` keeps their figures up to date.

pub mod decisions;
pub mod fixes;
pub mod regroup;
pub mod summaries;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use strum::{Display, EnumIter, EnumString};
use tftriage_engine::{Cause, ErrorKind, Finding, Owner};
use utoipa::ToSchema;

use super::{Database, GroupId, ReportId};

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

impl Database {
    pub async fn group(&self, id: GroupId) -> sqlx::Result<Option<Group>> {
        Ok(self.groups(&[id]).await?.pop())
    }

    /// In the order given.
    pub async fn groups(&self, ids: &[GroupId]) -> sqlx::Result<Vec<Group>> {
        self.refresh_summaries().await?;
        let groups = sqlx::query_scalar!(
            r#"SELECT to_jsonb(shown) AS "group!: Json<Group>" FROM (
                   SELECT id, fingerprint, fingerprint_parts, merged_into, kind, cause, owner, providers, resource_types,
                       status, fixed_in, workaround, corrected_cause, corrected_owner, is_regressed, is_growing,
                       report_count, daily, provider_versions, terraform_versions,
                       CASE WHEN cardinality(providers) = 1 THEN providers[1] END AS provider,
                       CASE WHEN cardinality(resource_types) = 1 THEN resource_types[1] END AS resource_type,
                       time_of(nullif(first_position, 0)) AS first_seen, time_of(nullif(last_position, 0)) AS last_seen
                   FROM groups WHERE id = ANY($1)
               ) AS shown ORDER BY array_position($1, id)"#,
            ids as _,
        );
        Ok(groups.fetch_all(&self.pool).await?.into_iter().map(|group| group.0).collect())
    }

    /// Those that were merged directly into this one.
    pub async fn merged_groups(&self, id: GroupId) -> sqlx::Result<Vec<Group>> {
        let ids = sqlx::query_scalar!(
            r#"SELECT id AS "id: GroupId" FROM groups WHERE merged_into = $1 ORDER BY id"#,
            id.0
        );
        self.groups(&ids.fetch_all(&self.pool).await?).await
    }

    /// The largest other groups of one of its resource types, those with its cause first.
    pub async fn similar_groups(&self, id: GroupId) -> sqlx::Result<Vec<Group>> {
        let ids = sqlx::query_scalar!(
            r#"SELECT id AS "id: GroupId" FROM groups
               WHERE resource_types && (SELECT resource_types[:3] FROM groups WHERE id = $1) AND id <> $1 AND report_count > 0
               ORDER BY cause = (SELECT cause FROM groups WHERE id = $1) DESC, report_count DESC LIMIT 5"#,
            id.0,
        );
        self.groups(&ids.fetch_all(&self.pool).await?).await
    }

    /// With those of the groups that are merged into it.
    pub async fn issues(&self, id: GroupId) -> sqlx::Result<Vec<Issue>> {
        sqlx::query_as!(
            Issue,
            r#"SELECT url, bool_or(is_public) AS "is_public!", bool_or(is_open) AS is_open FROM group_issues
               WHERE NOT is_unlinked AND group_id IN (SELECT id FROM groups WHERE id = $1 OR root_id = $1) GROUP BY url ORDER BY length(url), url LIMIT 50"#,
            id.0,
        )
        .fetch_all(&self.pool)
        .await
    }

    /// In the order given.
    pub async fn memberships(&self, findings: &[(ReportId, &Finding)]) -> sqlx::Result<Vec<Membership>> {
        let (reports, fingerprints): (Vec<_>, Vec<_>) =
            findings.iter().map(|(report, finding)| (report.0, finding.fingerprint.as_str())).unzip();
        // The subqueries hide the arrays' length, so that one plan serves all calls.
        let rows = sqlx::query!(
            r#"SELECT report AS "report!: ReportId", wanted AS "fingerprint!", root.id AS "group!: GroupId",
                   jsonb_build_object('status', root.status, 'fixed_in', root.fixed_in, 'workaround', root.workaround,
                       'corrected_cause', root.corrected_cause, 'corrected_owner', root.corrected_owner) AS "decisions!: Json<Decisions>",
                   ARRAY(SELECT url FROM group_issues
                       WHERE is_public AND group_id = ANY(root.id || ARRAY(SELECT id FROM groups WHERE root_id = root.id))
                       GROUP BY url ORDER BY min(coalesce((SELECT position FROM reports WHERE id = report_id), 0)), url LIMIT 3) AS "public_issues!"
               FROM unnest((SELECT $1::uuid[]), (SELECT $2::text[])) WITH ORDINALITY AS listed (report, wanted, place),
                   group_of(report, wanted) AS root
               ORDER BY place"#,
            &reports,
            &fingerprints as _,
        );
        let memberships = rows.fetch_all(&self.pool).await?.into_iter().map(|row| Membership {
            report: row.report,
            fingerprint: row.fingerprint,
            group: row.group,
            decisions: row.decisions.0,
            public_issues: row.public_issues,
        });
        Ok(memberships.collect())
    }
}
