//! Maintainers' lists of reports and groups, the newest first.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::types::Json;

use super::reports::Status;
use super::{Database, GroupId, ReportId, word};
use crate::analysis::{Analysis, Cause, Kind};

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub words: Option<String>,
    pub provider: Option<String>,
    pub resource_type: Option<String>,
    pub cause: Option<Cause>,
    pub group: Option<GroupId>,
}

pub struct Page<T> {
    pub items: Vec<T>,
    /// The cursor of the next page.
    pub next: Option<i64>,
}

pub struct ListedReport {
    pub id: ReportId,
    pub created_at: DateTime<Utc>,
    pub status: Status,
    pub error: Option<String>,
    pub title: Option<String>,
    pub analysis: Option<Analysis>,
    pub group_ids: Vec<GroupId>,
}

#[derive(Serialize)]
pub struct Group {
    pub id: GroupId,
    pub fingerprint: String,
    pub kind: Kind,
    pub cause: Cause,
    /// Null where the bug spans several.
    pub provider: Option<String>,
    pub resource_type: Option<String>,
    pub report_count: i64,
    pub first_seen: DateTime<Utc>,
    pub last_seen: DateTime<Utc>,
}

/// The values that a filter can take, with how many reports have each.
pub struct Facets {
    pub providers: Vec<Facet>,
    pub resource_types: Vec<Facet>,
    pub causes: Vec<Facet>,
}

pub struct Facet {
    pub value: String,
    pub count: i64,
}

impl Filter {
    /// Words are indexed without the punctuation between them, so `tags_all` is a phrase of two.
    fn query(&self) -> Option<String> {
        let phrase = |word: &str| format!("\"{}\"", word.replace(|c: char| !c.is_alphanumeric(), " "));
        self.words
            .as_ref()
            .map(|words| words.split_whitespace().take(20).map(phrase).collect::<Vec<_>>().join(" "))
    }
}

/// Takes one row more than the page holds.
fn page<T>(mut rows: Vec<(i64, T)>, limit: u16) -> Page<T> {
    let has_more = rows.len() > limit.into();
    rows.truncate(limit.into());
    Page {
        next: rows.last().filter(|_| has_more).map(|&(cursor, _)| cursor),
        items: rows.into_iter().map(|(_, item)| item).collect(),
    }
}

impl Database {
    /// A report matches by any one of its findings or, without a cause to match, by its subject.
    pub async fn list_reports(
        &self,
        filter: &Filter,
        cursor: Option<i64>,
        limit: u16,
    ) -> sqlx::Result<Page<ListedReport>> {
        let rows = sqlx::query!(
            r#"SELECT id, position, created_at, status, error, title, analysis AS "analysis: Json<Analysis>",
                   ARRAY(SELECT group_id FROM findings WHERE report_id = id GROUP BY group_id ORDER BY min(rank)) AS "group_ids!"
               FROM reports
               WHERE ($1::bigint IS NULL OR position < $1)
                   AND ($2::text IS NULL OR search @@ websearch_to_tsquery('simple', $2))
                   AND ($5::text IS NULL AND $6::bigint IS NULL
                           AND ($3::text IS NULL OR provider = $3) AND ($4::text IS NULL OR resource_type = $4)
                       OR EXISTS (
                           SELECT FROM findings WHERE report_id = id
                               AND ($3 IS NULL OR findings.provider = $3) AND ($4 IS NULL OR findings.resource_type = $4)
                               AND ($5 IS NULL OR cause = $5) AND ($6 IS NULL OR group_id = $6)))
               ORDER BY position DESC LIMIT $7"#,
            cursor,
            filter.query(),
            filter.provider,
            filter.resource_type,
            filter.cause.map(<&str>::from),
            filter.group.map(|group| group.0),
            i64::from(limit) + 1,
        )
        .fetch_all(&self.pool)
        .await?;
        let reports = rows.into_iter().map(|row| {
            let report = ListedReport {
                id: ReportId(row.id),
                created_at: row.created_at,
                status: word(&row.status)?,
                error: row.error,
                title: row.title,
                analysis: row.analysis.map(|json| json.0),
                group_ids: row.group_ids.into_iter().map(GroupId).collect(),
            };
            Ok((row.position, report))
        });
        Ok(page(reports.collect::<sqlx::Result<_>>()?, limit))
    }

    pub async fn list_groups(
        &self,
        filter: &Filter,
        cursor: Option<i64>,
        limit: u16,
    ) -> sqlx::Result<Page<Group>> {
        let rows = sqlx::query!(
            r#"SELECT groups.id, fingerprint, mode() WITHIN GROUP (ORDER BY kind) AS "kind!", min(cause) AS "cause!",
                   CASE WHEN count(DISTINCT findings.provider) = 1 THEN min(findings.provider) END AS provider,
                   CASE WHEN count(DISTINCT findings.resource_type) = 1 THEN min(findings.resource_type) END AS resource_type,
                   count(DISTINCT report_id) AS "report_count!", min(created_at) AS "first_seen!", max(created_at) AS "last_seen!"
               FROM groups JOIN findings ON group_id = groups.id JOIN reports ON reports.id = report_id
               WHERE $1::bigint IS NULL OR groups.id < $1
               GROUP BY groups.id
               HAVING bool_or(($2::text IS NULL OR search @@ websearch_to_tsquery('simple', $2))
                   AND ($3::text IS NULL OR findings.provider = $3) AND ($4::text IS NULL OR findings.resource_type = $4)
                   AND ($5::text IS NULL OR cause = $5))
               ORDER BY groups.id DESC LIMIT $6"#,
            cursor,
            filter.query(),
            filter.provider,
            filter.resource_type,
            filter.cause.map(<&str>::from),
            i64::from(limit) + 1,
        )
        .fetch_all(&self.pool)
        .await?;
        let groups = rows.into_iter().map(|row| {
            let group = Group {
                id: GroupId(row.id),
                fingerprint: row.fingerprint,
                kind: word(&row.kind)?,
                cause: word(&row.cause)?,
                provider: row.provider,
                resource_type: row.resource_type,
                report_count: row.report_count,
                first_seen: row.first_seen,
                last_seen: row.last_seen,
            };
            Ok((row.id, group))
        });
        Ok(page(groups.collect::<sqlx::Result<_>>()?, limit))
    }

    pub async fn facets(&self) -> sqlx::Result<Facets> {
        let rows = sqlx::query!(
            r#"SELECT field AS "field!", value AS "value!", count(DISTINCT id) AS "count!"
               FROM (SELECT report_id AS id, provider, resource_type, cause FROM findings
                     UNION ALL SELECT id, provider, resource_type, NULL FROM reports) AS classified,
                   LATERAL (VALUES ('provider', provider), ('resource_type', resource_type), ('cause', cause)) AS facet (field, value)
               WHERE value IS NOT NULL GROUP BY field, value ORDER BY 3 DESC, value LIMIT 3000"#
        )
        .fetch_all(&self.pool)
        .await?;
        let of = |field: &str| {
            let mut facets: Vec<_> = rows
                .iter()
                .filter(|row| row.field == field)
                .map(|row| Facet { value: row.value.clone(), count: row.count })
                .collect();
            facets.sort_by(|one, other| one.value.cmp(&other.value));
            facets
        };
        Ok(Facets { providers: of("provider"), resource_types: of("resource_type"), causes: of("cause") })
    }
}
