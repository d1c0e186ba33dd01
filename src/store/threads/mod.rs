//! The threads that the bot knows, and their links to reports and groups.

mod deliveries;
mod repositories;
pub mod upkeep;
mod visits;

use sqlx::types::Json;

pub use visits::follow_decision;

use super::{AdvisoryLock, Database, Lock, Transaction};
use crate::domain::ReportId;
use crate::domain::threads::{IssueLink, Thread, ThreadFilter, ThreadId, ThreadSummary, VisitFailure};

/// A thread with the columns of its job, if it has one.
struct SummaryRow {
    thread: Json<Thread>,
    error: Option<String>,
    tries: Option<i32>,
    is_due: bool,
}

impl From<SummaryRow> for ThreadSummary {
    fn from(row: SummaryRow) -> Self {
        let failure = row.error.zip(row.tries);
        let failure = failure.map(|(error, tries)| VisitFailure { error, tries, will_retry: row.is_due });
        Self { thread: row.thread.0, failure }
    }
}

/// Gives a thread its report, in the transaction that makes the report. Returns false if the thread may have none.
pub async fn attach(
    transaction: &mut Transaction,
    thread: &ThreadId,
    report: ReportId,
) -> sqlx::Result<bool> {
    let updated = sqlx::query!(
        "UPDATE threads SET report_id = $3 WHERE repository = $1 AND number = $2 AND NOT is_report_deleted",
        thread.repository.as_str(),
        thread.number,
        report.0
    );
    Ok(updated.execute(&mut **transaction).await?.rows_affected() == 1)
}

impl Database {
    /// Waits for the lock that lets one process at a time work on threads and write to the forge.
    pub async fn lock_bot(&self) -> sqlx::Result<AdvisoryLock> {
        Lock::Bot.hold(self).await
    }

    /// Returns a thread, and adds it first if it is new.
    pub async fn ensure_thread(&self, id: &ThreadId) -> sqlx::Result<Thread> {
        let thread = sqlx::query_scalar!(
            r#"INSERT INTO threads (repository, number) VALUES ($1, $2) ON CONFLICT (repository, number) DO UPDATE SET number = $2
               RETURNING to_jsonb(threads.*) AS "thread!: Json<Thread>""#,
            id.repository.as_str(),
            id.number,
        );
        Ok(thread.fetch_one(&self.pool).await?.0)
    }

    /// Returns the thread that a report follows, if there is one.
    pub async fn thread_of(&self, report: ReportId) -> sqlx::Result<Option<ThreadSummary>> {
        let row = sqlx::query_as!(
            SummaryRow,
            r#"SELECT to_jsonb(threads) AS "thread!: Json<Thread>", error, failures + crashes + interruptions AS tries, due_at IS NOT NULL AS "is_due!"
               FROM threads LEFT JOIN jobs ON dedupe_key = thread_job_key(repository, number) WHERE threads.report_id = $1"#,
            report.0
        );
        Ok(row.fetch_optional(&self.pool).await?.map(ThreadSummary::from))
    }

    /// Lists the 30 threads that were visited last among those that pass a filter.
    pub async fn threads(&self, filter: ThreadFilter) -> sqlx::Result<Vec<ThreadSummary>> {
        let rows = sqlx::query_as!(
            SummaryRow,
            r#"SELECT to_jsonb(threads) AS "thread!: Json<Thread>", error, failures + crashes + interruptions AS tries, due_at IS NOT NULL AS "is_due!"
               FROM threads LEFT JOIN jobs ON dedupe_key = thread_job_key(repository, number)
               WHERE visited_at IS NOT NULL AND (NOT $1 OR error IS NOT NULL) AND (NOT $2 OR has_credential) ORDER BY visited_at DESC LIMIT 30"#,
            matches!(filter, ThreadFilter::Failed),
            matches!(filter, ThreadFilter::WithCredential),
        );
        Ok(rows.fetch_all(&self.pool).await?.into_iter().map(ThreadSummary::from).collect())
    }

    /// Stores a thread's state, but no comment on a report that has been deleted meanwhile.
    pub async fn save_thread(&self, thread: &Thread) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET state = CASE WHEN is_report_deleted THEN $3::jsonb - 'comment' ELSE $3 END,
                 updated_at = $4, visited_at = now()
             WHERE repository = $1 AND number = $2",
            thread.id.repository.as_str(),
            thread.id.number,
            Json(&thread.state) as _,
            thread.updated_at,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Sets or clears a thread's flag for a credential. Returns whether that changed it.
    pub async fn flag_credential(&self, id: &ThreadId, has_credential: bool) -> sqlx::Result<bool> {
        let updated = sqlx::query!(
            "UPDATE threads SET has_credential = $3 WHERE repository = $1 AND number = $2 AND has_credential <> $3",
            id.repository.as_str(),
            id.number,
            has_credential
        );
        Ok(updated.execute(&self.pool).await?.rows_affected() == 1)
    }

    pub async fn delete_thread(&self, id: &ThreadId) -> sqlx::Result<()> {
        sqlx::query!(
            "DELETE FROM threads WHERE repository = $1 AND number = $2",
            id.repository.as_str(),
            id.number
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Links an issue to the groups of these findings of its report, and to no others. A maintainer's link wins.
    pub async fn link_issue(
        &self,
        report: ReportId,
        issue: &IssueLink<'_>,
        fingerprints: &[&str],
    ) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        Lock::Grouping.share(&mut transaction).await?;
        sqlx::query!("DELETE FROM group_issues WHERE report_id = $1", report.0)
            .execute(&mut *transaction)
            .await?;
        sqlx::query!(
            "INSERT INTO group_issues
             SELECT DISTINCT home_id, $2, $3::boolean, id, $4::boolean FROM reports JOIN listings USING (position)
             WHERE id = $1 AND fingerprint = ANY($5)
             ON CONFLICT (group_id, url) DO UPDATE SET is_open = $4",
            report.0,
            issue.url,
            issue.is_public,
            issue.is_open,
            fingerprints as _,
        )
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await
    }
}
