//! What happens to a thread without an event in its issue: its report is cleaned or deleted, or the issue is gone.

use std::time::Duration;

use sqlx::PgExecutor;
use sqlx::types::Json;

use super::Thread;
use super::repositories::RepositoryName;
use crate::domain::ReportId;
use crate::store::{Database, Transaction};

/// Makes threads due for upkeep. One that waits for a whole visit, or has failed at one, gets that instead.
async fn request(executor: impl PgExecutor<'_>, repository: &str, numbers: &[i64]) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE threads SET due_at = coalesce(due_at, now()), summons = summons + 1,
             is_upkeep_only = is_upkeep_only OR due_at IS NULL AND error IS NULL,
             tries = CASE WHEN due_at IS NULL THEN 0 ELSE tries END
         WHERE repository = $1 AND number = ANY($2)",
        repository,
        numbers,
    )
    .execute(executor)
    .await
    .map(drop)
}

/// Drops the stored comments that draw on a report, and has the bot write them anew where it is not off.
pub async fn outdate_comments(transaction: &mut Transaction, report: ReportId) -> sqlx::Result<()> {
    // A visit that is under way may be about to store a first comment.
    let threads = sqlx::query!(
        r#"UPDATE threads SET memory = memory - 'comment', is_comment_outdated = true
           WHERE (report_id = $1 OR linked_report_ids @> ARRAY[$1])
               AND (memory->>'comment' IS NOT NULL OR memory->>'comment_id' IS NOT NULL OR interruptions > 0)
           RETURNING repository, number,
               EXISTS (SELECT FROM repositories WHERE name = repository AND mode <> 'off') AS "is_active!""#,
        report.0,
    );
    for thread in threads.fetch_all(&mut **transaction).await? {
        if thread.is_active {
            request(&mut **transaction, &thread.repository, &[thread.number]).await?;
        }
    }
    Ok(())
}

/// Keeps a report that is about to be deleted from being made again from its thread.
pub(crate) async fn mark_report_deleted(transaction: &mut Transaction, report: ReportId) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE threads SET is_report_deleted = true, linked_report_ids = '{}', memory = memory - 'content_hash' - 'wanted_labels'
         WHERE report_id = $1",
        report.0
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

impl Database {
    pub async fn request_upkeep(&self, repository: &RepositoryName, numbers: &[i64]) -> sqlx::Result<()> {
        request(&self.pool, &repository.0, numbers).await
    }

    /// Makes due the threads whose comments were outdated while the bot was off.
    pub async fn request_upkeep_of_outdated(&self, repository: &RepositoryName) -> sqlx::Result<()> {
        let numbers = sqlx::query_scalar!(
            "SELECT number FROM threads WHERE repository = $1 AND is_comment_outdated AND due_at IS NULL AND error IS NULL",
            repository.0
        );
        self.request_upkeep(repository, &numbers.fetch_all(&self.pool).await?).await
    }

    /// Notes that the comment is up to date, unless it was outdated again during this visit.
    pub async fn mark_comment_current(&self, thread: &Thread) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET is_comment_outdated = false WHERE repository = $1 AND number = $2 AND summons = $3",
            thread.repository.0,
            thread.number,
            thread.summons,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    pub async fn set_linked_reports(&self, thread: &Thread, reports: &[ReportId]) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET linked_report_ids = $3 WHERE repository = $1 AND number = $2 AND linked_report_ids <> $3",
            thread.repository.0,
            thread.number,
            reports as _,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Lets a thread get a report again after its report was deleted.
    pub async fn allow_report(&self, thread: &Thread) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET is_report_deleted = false WHERE repository = $1 AND number = $2",
            thread.repository.0,
            thread.number,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// The numbers of a repository's issues whose text is kept here, in ascending order.
    pub async fn mirrored_issues(&self, repository: &RepositoryName) -> sqlx::Result<Vec<i64>> {
        sqlx::query_scalar!(
            "SELECT number FROM threads WHERE repository = $1 AND report_id IS NOT NULL ORDER BY number",
            repository.0
        )
        .fetch_all(&self.pool)
        .await
    }

    /// Notes that an issue is missing, and returns whether it has been so for the time given.
    pub async fn mark_missing(
        &self,
        repository: &RepositoryName,
        number: i64,
        patience: Duration,
    ) -> sqlx::Result<bool> {
        sqlx::query_scalar!(
            r#"INSERT INTO threads AS old (repository, number, deleted_if_missing_at) VALUES ($1, $2, now() + make_interval(secs => $3))
               ON CONFLICT (repository, number) DO UPDATE
                   SET deleted_if_missing_at = least(old.deleted_if_missing_at, excluded.deleted_if_missing_at)
               RETURNING deleted_if_missing_at <= now() AS "is_overdue!""#,
            repository.0,
            number,
            patience.as_secs_f64(),
        )
        .fetch_one(&self.pool)
        .await
    }

    pub async fn mark_found(&self, thread: &Thread) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET deleted_if_missing_at = NULL WHERE repository = $1 AND number = $2",
            thread.repository.0,
            thread.number,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Stores what is left of a thread whose issue is gone.
    pub async fn mark_issue_deleted(&self, thread: &Thread) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET memory = $3, is_report_deleted = $4, is_comment_outdated = false, linked_report_ids = '{}', updated_at = NULL
             WHERE repository = $1 AND number = $2",
            thread.repository.0,
            thread.number,
            Json(&thread.memory) as _,
            thread.is_report_deleted,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }
}
