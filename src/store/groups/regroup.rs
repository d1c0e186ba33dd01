//! Which reports an older analyser made, and keeping their groups when their fingerprints change.

use tftriage_engine::{ANALYSER_VERSION, Cause, Finding};

use crate::domain::jobs::{Job, Lane, Reanalyse};
use crate::domain::{GroupId, ReportId};
use crate::store::reports::listings;
use crate::store::{Database, Lock, Transaction, jobs};

/// Pins the report to its group if it would otherwise leave one that maintainers have worked on.
/// An undetermined finding leaves its fingerprint's group freely, since that holds all sorts of bugs.
pub async fn pin_to_group(
    transaction: &mut Transaction,
    report: ReportId,
    before: &Finding,
    after: &Finding,
) -> sqlx::Result<()> {
    Lock::Grouping.share(transaction).await?;
    sqlx::query!(
        "INSERT INTO pins SELECT $1, $3, home_id FROM group_of($1, $2) AS old
         WHERE old.id IS DISTINCT FROM (SELECT id FROM group_of($1, $3))
             AND (SELECT is_touched FROM groups WHERE id = old.id)
             AND (NOT $4 OR EXISTS (SELECT FROM pins WHERE report_id = $1 AND fingerprint = $2))
         ON CONFLICT DO NOTHING",
        report.0,
        before.fingerprint.as_str(),
        after.fingerprint.as_str(),
        before.cause == Cause::Undetermined,
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

/// Keeps this analyser from being tried on the report again in the background.
pub async fn mark_reanalysis_failed(transaction: &mut Transaction, report: ReportId) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE reports SET failed_analyser_version = $2 WHERE id = $1",
        report.0,
        ANALYSER_VERSION.cast_signed(),
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

impl Database {
    /// Returns the groups of the new and the old fingerprint, if the first can be merged into the second.
    ///
    /// That is so if a newer analyser began it and nobody has touched it.
    pub async fn successor_group(
        &self,
        before: &Finding,
        after: &Finding,
    ) -> sqlx::Result<Option<(GroupId, GroupId)>> {
        listings::ensure_groups(&self.pool, &[after]).await?;
        let pair = sqlx::query!(
            "SELECT new.id AS successor, old.id FROM groups AS new, groups AS old
             WHERE old.fingerprint = $1 AND new.fingerprint = $2 AND new.analyser_version > old.analyser_version
                 AND new.root_id IS NULL AND NOT new.is_touched
                 AND NOT EXISTS (SELECT FROM groups WHERE root_id = new.id)",
            before.fingerprint.as_str(),
            after.fingerprint.as_str(),
        );
        Ok(pair.fetch_optional(&self.pool).await?.map(|pair| (GroupId(pair.successor), GroupId(pair.id))))
    }

    /// Marks every report for `tftriage reanalyze`, with the version -1.
    ///
    /// Workers leave those alone, since they may not have the patterns that the command was given.
    pub async fn mark_all_outdated(&self) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE reports SET analyser_version = -1, revision = revision + 1 WHERE analyser_version >= 0"
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Queues some of the reports that an older analyser made. Returns whether there were any.
    pub async fn enqueue_reanalyses(&self) -> sqlx::Result<bool> {
        let mut transaction = self.begin().await?;
        let mut outdated = sqlx::query_scalar!(
            r#"SELECT id AS "id: ReportId" FROM reports
               WHERE analyser_version >= 0 AND analyser_version < $1 AND failed_analyser_version IS DISTINCT FROM $1
                   AND NOT EXISTS (SELECT FROM jobs WHERE report_id = reports.id AND kind IN ('read_uploads', 'reanalyse'))
               ORDER BY analyser_version LIMIT 100 FOR KEY SHARE SKIP LOCKED"#,
    ANALYSER_VERSION.cast_signed(),
).fetch_all(&mut *transaction).await?;
        // Two workers that take the same reports in the same order cannot deadlock.
        outdated.sort();
        for &report in &outdated {
            jobs::enqueue_or_repeat(
                &mut transaction,
                &Job::Reanalyse(Reanalyse { report }),
                Lane::Reanalysis,
            )
            .await?;
        }
        transaction.commit().await?;
        Ok(!outdated.is_empty())
    }

    pub async fn outdated_report_count(&self) -> sqlx::Result<i64> {
        sqlx::query_scalar!(
            r#"SELECT count(*) AS "count!" FROM reports WHERE analyser_version < $1"#,
            ANALYSER_VERSION.cast_signed(),
        )
        .fetch_one(&self.pool)
        .await
    }

    /// Lists the next 500 outdated reports, in the order of their ids.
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
