//! Changes a stored report: queues it again, stores its new analysis, or records a failure.

use sqlx::types::Json;
use tftriage_engine::ANALYSER_VERSION;
use tftriage_engine::redact::Redacted;
use tftriage_intake::{Notice, NoticeKind};

use super::listings::{self, AnalysedReport};
use super::outcome::Outcome;
use super::parts::{self, NewParts};
use crate::domain::{ReportId, Sealed};
use crate::store::{Lock, Transaction, inbox, sources};

/// Keeps others from changing the report until the transaction ends. Returns its revision, if it exists.
pub async fn lock(transaction: &mut Transaction, id: ReportId) -> sqlx::Result<Option<i32>> {
    // A split pins the report while it holds the lock on groups, which this transaction takes later.
    sqlx::query_scalar!("SELECT revision FROM reports WHERE id = $1 FOR NO KEY UPDATE", id.0)
        .fetch_optional(&mut **transaction)
        .await
}

/// Marks a report as queued, and returns whether it exists.
pub async fn requeue(transaction: &mut Transaction, id: ReportId) -> sqlx::Result<bool> {
    let updated = sqlx::query!("UPDATE reports SET status = 'queued' WHERE id = $1", id.0)
        .execute(&mut **transaction)
        .await?;
    Ok(updated.rows_affected() == 1)
}

/// Adds the parts and replaces the analysis. The report stays queued if a file has been added meanwhile.
pub async fn complete(
    transaction: &mut Transaction,
    id: ReportId,
    outcome: &Outcome,
    mut new_parts: NewParts,
) -> sqlx::Result<()> {
    parts::insert(transaction, vec![(id, &mut new_parts)]).await?;
    let report = sqlx::query!(
        "UPDATE reports SET error = NULL, analysis = $2, public_view = $3, author_view = $4, notices = $5, title = $6,
             revision = revision + 1, analyser_version = $7, sealed_words = $9,
             status = CASE WHEN EXISTS (SELECT FROM uploads WHERE report_id = $1 AND is_waiting) THEN 'queued' ELSE 'done' END
         WHERE id = $1 RETURNING position, pg_advisory_xact_lock_shared($8)::text",
        id.0,
        Json(&outcome.analysis) as _,
        outcome.public_view.as_ref().map(Json) as _,
        outcome.author_view.as_ref().map(Json) as _,
        Json(&outcome.notices) as _,
        outcome.title.as_ref().map(Redacted::as_str),
        ANALYSER_VERSION.cast_signed(),
        Lock::Grouping as i64,
        outcome.sealed_words.as_ref().map(Sealed::as_bytes),
    )
    .fetch_one(&mut **transaction)
    .await?;
    sources::delete_answers(transaction, id).await?;
    inbox::triage::outdate(transaction, id).await?;
    listings::delete(transaction, report.position).await?;
    listings::insert(transaction, &[AnalysedReport { id, position: report.position, outcome }]).await
}

/// Records that a submission could not be read. That fails the report only if it has nothing else.
pub async fn fail(
    transaction: &mut Transaction,
    id: ReportId,
    reason: &str,
    kind: NoticeKind,
) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE reports SET status = next, error = CASE WHEN next = 'failed' THEN $2 END,
             notices = CASE WHEN next = 'failed' OR notices @> $3 THEN notices ELSE notices || $3 END
         FROM (SELECT CASE WHEN EXISTS (SELECT FROM uploads WHERE report_id = $1 AND is_waiting) THEN 'queued'
                   WHEN EXISTS (SELECT FROM parts WHERE report_id = $1) THEN 'done' ELSE 'failed' END AS next) AS outcome
         WHERE id = $1",
        id.0,
        reason,
        Json([Notice { text: format!("Something that was sent has been left out. {reason}"), is_confidential: false, kind, file: None }]) as _,
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}
