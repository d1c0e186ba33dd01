//! Queues the bot's visits. A thread has at most one job, so it gets one visit at a time.

use std::time::Duration;

use chrono::{DateTime, Utc};
use sqlx::types::Json;

use crate::domain::GroupId;
use crate::domain::jobs::{Job, Lane, VisitScope, VisitThread};
use crate::domain::threads::{RepositoryName, ThreadId};
use crate::store::{Database, Transaction, jobs};

/// The time between the visits that one decision causes, which lets new issues in between.
const SPACING: Duration = Duration::from_secs(2);
/// How long the bot waits before it acts on a decision in the inbox, so that a slip can be undone unseen.
const UNDO_TIME: Duration = Duration::from_secs(8);

/// Queues a visit now. Upkeep does not replace a full visit that waits or has failed: that one is made instead.
pub(super) async fn enqueue(
    transaction: &mut Transaction,
    thread: ThreadId,
    scope: VisitScope,
) -> sqlx::Result<()> {
    let job = Job::VisitThread(VisitThread { thread, scope });
    match scope {
        VisitScope::Full => jobs::enqueue(transaction, &job, Lane::Bot).await.map(drop),
        VisitScope::Upkeep => jobs::enqueue_or_repeat(transaction, &job, Lane::Upkeep).await,
    }
}

/// Queues under a repository's new name the visits that were due under its former one.
pub(super) async fn rename_repository(
    transaction: &mut Transaction,
    former: &str,
    name: &RepositoryName,
) -> sqlx::Result<()> {
    let removed = sqlx::query!(
        r#"DELETE FROM jobs WHERE kind = 'visit_thread' AND payload->>'repository' = $1
           RETURNING payload AS "visit: Json<VisitThread>", due_at"#,
        former,
    );
    for job in removed.fetch_all(&mut **transaction).await? {
        if job.due_at.is_some() {
            enqueue(transaction, ThreadId::new(name, job.visit.thread.number), job.visit.scope).await?;
        }
    }
    Ok(())
}

/// Has the bot follow a decision about an issue, if it looks after the repository.
///
/// Unless the decision is to be told, an issue that the bot has never visited is left in peace, and a visit that
/// waits for an earlier decision is called off.
pub async fn follow_decision(
    transaction: &mut Transaction,
    thread: ThreadId,
    is_to_be_told: bool,
    place: u32,
) -> sqlx::Result<()> {
    let is_wanted = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM threads JOIN repositories ON name = repository
               WHERE repository = $1 AND number = $2 AND mode <> 'off' AND ($3 OR updated_at IS NOT NULL)
           ) AS "is_wanted!""#,
        thread.repository.as_str(),
        thread.number,
        is_to_be_told,
    );
    let is_wanted = is_wanted.fetch_one(&mut **transaction).await?;
    let job = Job::VisitThread(VisitThread { thread, scope: VisitScope::Full });
    if is_wanted {
        return jobs::enqueue_after(transaction, &job, Lane::Bot, UNDO_TIME + SPACING * place)
            .await
            .map(drop);
    }
    sqlx::query!(
        "DELETE FROM jobs WHERE dedupe_key = $1 AND claim IS NULL AND error IS NULL AND due_at > now()",
        job.dedupe_key()
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

impl Database {
    /// Queues a full visit, and adds the thread if it is new.
    ///
    /// Given the time of the issue's last change, it skips a thread that has had a full visit since.
    pub async fn enqueue_thread(&self, id: &ThreadId, changed_at: Option<DateTime<Utc>>) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        let upserted = sqlx::query!(
            "INSERT INTO threads AS old (repository, number) VALUES ($1, $2)
             ON CONFLICT (repository, number) DO UPDATE SET number = $2 WHERE (old.updated_at >= $3) IS NOT TRUE",
            id.repository.as_str(),
            id.number,
            changed_at,
        );
        if upserted.execute(&mut *transaction).await?.rows_affected() == 1 {
            enqueue(&mut transaction, id.clone(), VisitScope::Full).await?;
        }
        transaction.commit().await
    }

    /// Queues a full visit to each open issue of these groups that the bot looks after, the latest first.
    pub async fn enqueue_threads_of_groups(&self, groups: &[GroupId]) -> sqlx::Result<()> {
        let threads = sqlx::query_scalar!(
            r#"SELECT jsonb_build_object('repository', repository, 'number', number) AS "id!: Json<ThreadId>" FROM threads
               WHERE updated_at IS NOT NULL
                   AND report_id IN (SELECT id FROM reports JOIN listings USING (position) WHERE group_id = ANY($1))
                   AND NOT EXISTS (SELECT FROM group_issues WHERE report_id = threads.report_id AND NOT is_open)
               ORDER BY updated_at DESC"#,
            groups as _,
        );
        self.enqueue_spaced(threads.fetch_all(&self.pool).await?).await
    }

    /// Queues a full visit to each open issue that the bot has visited, and has a comment or labels for.
    pub async fn enqueue_held_back(&self, repository: &RepositoryName) -> sqlx::Result<()> {
        let threads = sqlx::query_scalar!(
            r#"SELECT jsonb_build_object('repository', repository, 'number', number) AS "id!: Json<ThreadId>"
               FROM threads
               WHERE repository = $1 AND updated_at IS NOT NULL
                   AND (state->>'comment' IS NOT NULL OR state->'wanted_labels' <> '[]')
                   AND EXISTS (SELECT FROM issues WHERE report_id = threads.report_id AND is_open)
               ORDER BY updated_at DESC"#,
            repository.as_str(),
        );
        self.enqueue_spaced(threads.fetch_all(&self.pool).await?).await
    }

    async fn enqueue_spaced(&self, threads: Vec<Json<ThreadId>>) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        for (place, Json(thread)) in (0..).zip(threads) {
            let job = Job::VisitThread(VisitThread { thread, scope: VisitScope::Full });
            jobs::enqueue_after(&mut transaction, &job, Lane::Bot, SPACING * place).await?;
        }
        transaction.commit().await
    }

    /// Queues a visit for upkeep to each of these issues.
    pub async fn enqueue_upkeep(&self, repository: &RepositoryName, numbers: &[i64]) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        for &number in numbers {
            enqueue(&mut transaction, ThreadId::new(repository, number), VisitScope::Upkeep).await?;
        }
        transaction.commit().await
    }

    /// Queues upkeep for the threads whose comments were outdated while the bot was off.
    pub async fn enqueue_outdated_comments(&self, repository: &RepositoryName) -> sqlx::Result<()> {
        let numbers = sqlx::query_scalar!(
            "SELECT number FROM threads WHERE repository = $1 AND is_comment_outdated
                 AND NOT EXISTS (SELECT FROM jobs WHERE dedupe_key = thread_job_key(repository, number))
             ORDER BY number",
            repository.as_str()
        );
        self.enqueue_upkeep(repository, &numbers.fetch_all(&self.pool).await?).await
    }

    /// Records that the bot is at a thread now.
    pub async fn mark_visited(&self, id: &ThreadId) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET visited_at = now() WHERE repository = $1 AND number = $2",
            id.repository.as_str(),
            id.number,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Returns whether the bot has been at any thread within this time.
    pub async fn has_visited_within(&self, time: Duration) -> sqlx::Result<bool> {
        sqlx::query_scalar!(
            r#"SELECT (max(visited_at) > now() - make_interval(secs => $1)) IS TRUE AS "has_visited!" FROM threads"#,
            time.as_secs_f64(),
        )
        .fetch_one(&self.pool)
        .await
    }
}
