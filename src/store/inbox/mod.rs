//! Reads the inbox. `states`, `triage` and `decisions` change it, and `terms` is the index of similar issues.

pub mod decisions;
mod states;
mod terms;
pub mod triage;

use sqlx::PgExecutor;
use sqlx::types::Json;
use strum::IntoEnumIterator;

use super::{Database, Transaction};
use crate::domain::ReportId;
use crate::domain::inbox::{InboxIssue, Queue, QueueCount};
use crate::domain::threads::{RepositoryName, ThreadId};

/// A row of a list, with the cursor that leads past it.
#[derive(serde::Deserialize)]
pub struct Listed {
    pub report: ReportId,
    pub cursor: i64,
}

async fn load(executor: impl PgExecutor<'_>, reports: &[ReportId]) -> sqlx::Result<Vec<InboxIssue>> {
    let issues = sqlx::query_file_scalar!("src/store/inbox/load_issues.sql", reports as _);
    Ok(issues.fetch_all(executor).await?.into_iter().map(|issue| issue.0).collect())
}

/// Keeps others from changing an issue until the transaction ends, and returns it.
pub async fn lock(transaction: &mut Transaction, report: ReportId) -> sqlx::Result<Option<InboxIssue>> {
    sqlx::query!("SELECT FROM issues WHERE report_id = $1 FOR NO KEY UPDATE", report.0)
        .execute(&mut **transaction)
        .await?;
    Ok(load(&mut **transaction, &[report]).await?.pop())
}

/// Puts an issue in the queue of its open suggestion. Every change to an issue ends with this.
async fn refile(transaction: &mut Transaction, report: ReportId) -> sqlx::Result<()> {
    let suggestion = lock(transaction, report).await?.and_then(|issue| issue.open_suggestion());
    let queue = suggestion.map(|suggestion| Queue::of(&suggestion).to_string());
    sqlx::query!(
        "UPDATE issues SET queue = $2 WHERE report_id = $1 AND queue IS DISTINCT FROM $2",
        report.0,
        queue
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

impl Database {
    /// Loads the issues that these reports follow, in the order given.
    pub async fn inbox_issues(&self, reports: &[ReportId]) -> sqlx::Result<Vec<InboxIssue>> {
        load(&self.pool, reports).await
    }

    /// Loads a repository's issues with these numbers.
    pub async fn numbered_issues(
        &self,
        repository: &RepositoryName,
        numbers: &[i64],
    ) -> sqlx::Result<Vec<InboxIssue>> {
        let reports = sqlx::query_scalar!(
            r#"SELECT report_id AS "id: ReportId" FROM issues WHERE repository = $1 AND number = ANY($2)"#,
            repository.as_str(),
            numbers,
        );
        self.inbox_issues(&reports.fetch_all(&self.pool).await?).await
    }

    /// Loads some of the issues that likely duplicate one, and may have shipped.
    pub async fn shipped_duplicates(&self, original: &ThreadId) -> sqlx::Result<Vec<InboxIssue>> {
        let reports = sqlx::query_scalar!(
            r#"SELECT report_id AS "id: ReportId" FROM issues
               WHERE repository = $1 AND likely_original = $2 AND triage->'fixes'->0->>'confidence' <> 'low'
                   AND triage->'fixes'->0->>'commit' IS NOT NULL
               ORDER BY number LIMIT 3"#,
            original.repository.as_str(),
            original.number,
        );
        self.inbox_issues(&reports.fetch_all(&self.pool).await?).await
    }

    /// Lists the issues in a queue, the newest first.
    pub async fn list_queue(
        &self,
        queue: Queue,
        repository: Option<&RepositoryName>,
        cursor: Option<i64>,
        limit: i64,
    ) -> sqlx::Result<Vec<Listed>> {
        // A plan that was kept could not choose the index by whether a repository is given.
        let rows = sqlx::query_scalar!(
            r#"SELECT jsonb_build_object('report', report_id, 'cursor', position) AS "row!: Json<Listed>" FROM issues
               WHERE queue = $1 AND ($2::text IS NULL OR repository = $2) AND position < $3
               ORDER BY position DESC LIMIT $4"#,
            queue.to_string(),
            repository.map(RepositoryName::as_str),
            cursor.unwrap_or(i64::MAX),
            limit,
        );
        Ok(rows.persistent(false).fetch_all(&self.pool).await?.into_iter().map(|row| row.0).collect())
    }

    /// Counts the issues in each queue.
    pub async fn queue_counts(&self, repository: Option<&RepositoryName>) -> sqlx::Result<Vec<QueueCount>> {
        let counts = sqlx::query_scalar!(
            r#"SELECT (SELECT count(*) FROM (
                   SELECT FROM issues WHERE queue = wanted AND ($2::text IS NULL OR repository = $2)
                   ORDER BY position DESC LIMIT $3) AS first) AS "count!"
               FROM unnest($1::text[]) WITH ORDINALITY AS listed (wanted, place) ORDER BY place"#,
            &Queue::iter().map(|queue| queue.to_string()).collect::<Vec<_>>(),
            repository.map(RepositoryName::as_str),
            QueueCount::MAX,
        );
        let counts = counts.persistent(false).fetch_all(&self.pool).await?;
        Ok(Queue::iter().zip(counts).map(|(queue, count)| QueueCount { queue, count }).collect())
    }

    /// Counts, up to the same limit, the issues that have never been triaged.
    pub async fn untriaged_count(&self) -> sqlx::Result<i64> {
        sqlx::query_scalar!(
            r#"SELECT count(*) AS "count!"
               FROM (SELECT FROM issues WHERE triaged_revision < revision AND triage IS NULL LIMIT $1) AS first"#,
            QueueCount::MAX,
        )
        .fetch_one(&self.pool)
        .await
    }
}
