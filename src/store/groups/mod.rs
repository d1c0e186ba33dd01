//! Reads groups. `decisions` changes them, and `summaries` keeps their figures up to date.

pub mod decisions;
pub mod fixes;
pub mod regroup;
pub mod summaries;

use sqlx::types::Json;
use tftriage_engine::model::fingerprint::Fingerprint;

use super::Database;
use crate::domain::groups::{Decisions, Group, Issue, Membership, SplitOff};
use crate::domain::{GroupId, ReportId};

impl Database {
    pub async fn group(&self, id: GroupId) -> sqlx::Result<Option<Group>> {
        Ok(self.groups(&[id]).await?.pop())
    }

    /// Loads groups with fresh figures, in the order given.
    pub async fn groups(&self, ids: &[GroupId]) -> sqlx::Result<Vec<Group>> {
        self.refresh_summaries().await?;
        let groups = sqlx::query_scalar!(
            r#"SELECT to_jsonb(shown) AS "group!: Json<Group>" FROM (
                   SELECT id, fingerprint, fingerprint_parts, merged_into, kind, cause, owner, providers, resource_types,
                       status, fixed_in, fixed_product, workaround, corrected_cause, corrected_owner, is_regressed, is_growing,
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

    /// Lists the groups that were merged directly into this one.
    pub async fn merged_groups(&self, id: GroupId) -> sqlx::Result<Vec<Group>> {
        let ids = sqlx::query_scalar!(
            r#"SELECT id AS "id: GroupId" FROM groups WHERE merged_into = $1 ORDER BY id"#,
            id.0
        );
        self.groups(&ids.fetch_all(&self.pool).await?).await
    }

    /// Counts the reports that were split off from a group, or from one that is merged into it, by where they are now.
    pub async fn split_off(&self, id: GroupId) -> sqlx::Result<Vec<SplitOff>> {
        sqlx::query_as!(
            SplitOff,
            r#"WITH RECURSIVE tree AS (SELECT $1::bigint AS id UNION SELECT groups.id FROM groups JOIN tree ON merged_into = tree.id)
               SELECT coalesce(root_id, groups.id) AS "group!: GroupId", count(DISTINCT report_id) AS "report_count!"
               FROM pins JOIN groups ON groups.id = group_id
               WHERE former_homes && ARRAY(SELECT id FROM tree) AND group_id NOT IN (SELECT id FROM tree)
               GROUP BY 1 ORDER BY 1"#,
            id.0,
        )
        .fetch_all(&self.pool)
        .await
    }

    /// Counts the reports that would leave with a merged group, and returns the positions of the newest.
    pub async fn own_reports(&self, id: GroupId, limit: i64) -> sqlx::Result<(i64, Vec<i64>)> {
        let row = sqlx::query!(
            r#"WITH RECURSIVE tree AS (SELECT $1::bigint AS id UNION SELECT groups.id FROM groups JOIN tree ON merged_into = tree.id),
               own AS (
                   SELECT DISTINCT position FROM listings
                   WHERE group_id = (SELECT coalesce(root_id, id) FROM groups WHERE id = $1) AND home_id IN (SELECT id FROM tree)
               )
               SELECT (SELECT count(*) FROM own) AS "count!", ARRAY(SELECT position FROM own ORDER BY 1 DESC LIMIT $2) AS "newest!""#,
            id.0,
            limit,
        );
        row.fetch_one(&self.pool).await.map(|row| (row.count, row.newest))
    }

    /// Returns the positions of those of these reports that are in a group, the newest first.
    pub async fn positions_in_group(&self, id: GroupId, reports: &[ReportId]) -> sqlx::Result<Vec<i64>> {
        sqlx::query_scalar!(
            "SELECT DISTINCT position FROM reports JOIN listings USING (position) WHERE id = ANY($2) AND group_id = $1 ORDER BY 1 DESC",
            id.0,
            reports as _,
        )
        .fetch_all(&self.pool)
        .await
    }

    /// Lists the largest other groups of one of its resource types, those with its cause first.
    pub async fn similar_groups(&self, id: GroupId) -> sqlx::Result<Vec<Group>> {
        let ids = sqlx::query_scalar!(
            r#"SELECT id AS "id: GroupId" FROM groups
               WHERE resource_types && (SELECT resource_types[:3] FROM groups WHERE id = $1) AND id <> $1 AND report_count > 0
               ORDER BY cause = (SELECT cause FROM groups WHERE id = $1) DESC, report_count DESC LIMIT 5"#,
            id.0,
        );
        self.groups(&ids.fetch_all(&self.pool).await?).await
    }

    /// Lists the issues of a group and of the groups that are merged into it.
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

    /// Looks up the group of each fingerprint of a report, in the order given.
    pub async fn memberships(&self, wanted: &[(ReportId, &Fingerprint)]) -> sqlx::Result<Vec<Membership>> {
        let (reports, fingerprints): (Vec<_>, Vec<_>) =
            wanted.iter().map(|(report, fingerprint)| (report.0, fingerprint.as_str())).unzip();
        // The subqueries hide the arrays' length, so that one plan serves all calls.
        let rows = sqlx::query!(
            r#"SELECT report AS "report!: ReportId", wanted AS "fingerprint!", root.id AS "group!: GroupId",
                   jsonb_build_object('status', root.status, 'fixed_in', root.fixed_in, 'workaround', root.workaround,
                   'fixed_product', (SELECT fixed_product FROM groups WHERE id = root.id),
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
