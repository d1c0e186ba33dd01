//! Which reports an older analyser made, and keeping their groups when their fingerprints change.

use super::{Database, Lock, ReportId, Transaction};
use crate::analysis::{ANALYSER_VERSION, Finding};

/// A fingerprint that has no group yet joins that of the one before it. A pin goes along in any case.
pub async fn succeed(
    transaction: &mut Transaction,
    report: ReportId,
    before: &Finding,
    after: &Finding,
) -> sqlx::Result<()> {
    Lock::Grouping.share(transaction).await?;
    sqlx::query!(
        "WITH repinned AS (
             INSERT INTO pins SELECT report_id, $3, group_id FROM pins WHERE report_id = $1 AND fingerprint = $2 ON CONFLICT DO NOTHING
         )
         INSERT INTO groups (fingerprint, found_cause, merged_into, root_id)
         SELECT $3, $4, id, coalesce(root_id, id) FROM groups WHERE fingerprint = $2 ON CONFLICT DO NOTHING",
        report.0,
        before.fingerprint.as_str(),
        after.fingerprint.as_str(),
        <&str>::from(after.cause),
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

impl Database {
    pub async fn mark_all_outdated(&self) -> sqlx::Result<()> {
        sqlx::query!("UPDATE reports SET analyser_version = 0 WHERE analyser_version > 0")
            .execute(&self.pool)
            .await
            .map(drop)
    }

    /// Some of them, in the order of their ids.
    pub async fn outdated_reports(&self, after: Option<ReportId>) -> sqlx::Result<Vec<ReportId>> {
        sqlx::query_scalar!(
            r#"SELECT id AS "id: ReportId" FROM reports WHERE analyser_version < $1 AND id > $2 ORDER BY id LIMIT 500"#,
            ANALYSER_VERSION.cast_signed(),
            after.map(|id| id.0).unwrap_or_default(),
        )
        .fetch_all(&self.pool)
        .await
    }
}
