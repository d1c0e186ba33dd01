//! Records what happens to a thread without an event in its issue: its report is cleaned or deleted, or the issue is gone.

use std::time::Duration;

use sqlx::types::Json;

use super::visits;
use crate::domain::ReportId;
use crate::domain::jobs::VisitScope;
use crate::domain::threads::{RepositoryName, Thread, ThreadId};
use crate::store::{Database, Transaction};

/// Drops the stored comments that draw on a report, and has the bot write them anew where it is not off.
pub async fn outdate_comments(transaction: &mut Transaction, report: ReportId) -> sqlx::Result<()> {
    // A visit that is under way may be about to store a first comment.
    let threads = sqlx::query!(
        r#"UPDATE threads SET state = state - 'comment', is_comment_outdated = true, comment_revision = comment_revision + 1
           WHERE (report_id = $1 OR linked_report_ids @> ARRAY[$1])
               AND (state->>'comment' IS NOT NULL OR state->>'comment_id' IS NOT NULL
                   OR EXISTS (SELECT FROM jobs WHERE dedupe_key = thread_job_key(repository, number) AND claim IS NOT NULL))
           RETURNING jsonb_build_object('repository', repository, 'number', number) AS "id!: Json<ThreadId>",
               EXISTS (SELECT FROM repositories WHERE name = repository AND mode <> 'off') AS "is_active!""#,
        report.0,
    );
    for thread in threads.fetch_all(&mut **transaction).await? {
        if thread.is_active {
            visits::enqueue(transaction, thread.id.0, VisitScope::Upkeep).await?;
        }
    }
    Ok(())
}

/// Keeps a report that is about to be deleted from being made again from its thread.
pub(in crate::store) async fn mark_report_deleted(
    transaction: &mut Transaction,
    report: ReportId,
) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE threads SET is_report_deleted = true, linked_report_ids = '{}', state = state - 'content_hash' - 'wanted_labels'
         WHERE report_id = $1",
        report.0
    )
    .execute(&mut **transaction)
    .await?;
    Ok(())
}

impl Database {
    /// Records that the comment is up to date, unless it has been outdated again since the thread was loaded.
    pub async fn mark_comment_current(&self, thread: &Thread) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET is_comment_outdated = false WHERE repository = $1 AND number = $2 AND comment_revision = $3",
            thread.id.repository.as_str(),
            thread.id.number,
            thread.comment_revision,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Records which other reports the bot's comment in a thread draws on.
    pub async fn set_linked_reports(&self, id: &ThreadId, reports: &[ReportId]) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET linked_report_ids = $3 WHERE repository = $1 AND number = $2 AND linked_report_ids <> $3",
            id.repository.as_str(),
            id.number,
            reports as _,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Lets a thread get a report again after its report was deleted.
    pub async fn allow_report(&self, id: &ThreadId) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET is_report_deleted = false WHERE repository = $1 AND number = $2",
            id.repository.as_str(),
            id.number,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Lists the numbers of a repository's issues whose text is kept here, in ascending order.
    pub async fn mirrored_issues(&self, repository: &RepositoryName) -> sqlx::Result<Vec<i64>> {
        sqlx::query_scalar!(
            "SELECT number FROM threads WHERE repository = $1 AND report_id IS NOT NULL ORDER BY number",
            repository.as_str()
        )
        .fetch_all(&self.pool)
        .await
    }

    /// Records that an issue is missing, and returns whether it has been so for the whole grace period.
    pub async fn mark_missing(&self, id: &ThreadId, grace_period: Duration) -> sqlx::Result<bool> {
        sqlx::query_scalar!(
            r#"INSERT INTO threads AS old (repository, number, deleted_if_missing_at) VALUES ($1, $2, now() + make_interval(secs => $3))
               ON CONFLICT (repository, number) DO UPDATE
                   SET deleted_if_missing_at = least(old.deleted_if_missing_at, excluded.deleted_if_missing_at)
               RETURNING deleted_if_missing_at <= now() AS "is_overdue!""#,
            id.repository.as_str(),
            id.number,
            grace_period.as_secs_f64(),
        )
        .fetch_one(&self.pool)
        .await
    }

    /// Records that an issue which was missing has been found.
    pub async fn mark_found(&self, id: &ThreadId) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET deleted_if_missing_at = NULL WHERE repository = $1 AND number = $2",
            id.repository.as_str(),
            id.number,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Stores what is left of a thread whose issue is gone.
    pub async fn mark_issue_deleted(&self, thread: &Thread) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET state = $3, is_report_deleted = $4, is_comment_outdated = false, linked_report_ids = '{}', updated_at = NULL
             WHERE repository = $1 AND number = $2",
            thread.id.repository.as_str(),
            thread.id.number,
            Json(&thread.state) as _,
            thread.is_report_deleted,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }
}
