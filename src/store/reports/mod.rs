//! Reports, their analyses and the groups of their findings.

pub mod listings;
pub mod parts;
pub mod uploads;
pub mod words;

use chrono::{DateTime, Utc};
use sqlx::types::Json;
use tftriage_engine::redact::Redacted;
use tftriage_engine::{ANALYSER_VERSION, Analysis};
use tftriage_intake::{Notice, ReceiptHash};

use super::threads::upkeep;
use super::{Database, Lock, Transaction, parse_enum};
use crate::domain::reports::{Part, Status, View};
use crate::domain::{ReportId, Sealed};
use listings::Filed;
use parts::NewParts;
use words::Words;

pub struct Report {
    pub id: ReportId,
    pub created_at: DateTime<Utc>,
    pub status: Status,
    pub error: Option<String>,
    pub title: Option<String>,
    pub receipt_hash: Vec<u8>,
    pub sealed_words: Option<Sealed>,
    pub revision: i32,
    /// An older analyser made it.
    pub is_outdated: bool,
    pub notices: Vec<Notice>,
    pub analysis: Option<Analysis>,
    pub public_view: Option<View>,
    pub author_view: Option<View>,
    pub parts: Vec<Part>,
}

pub struct Outcome {
    /// Without the secrets that the parts gave away.
    pub title: Option<Redacted>,
    /// What is to be hidden in files that come later.
    pub sealed_words: Option<Sealed>,
    pub analysis: Analysis,
    pub public_view: Option<View>,
    pub author_view: Option<View>,
    pub notices: Vec<Notice>,
    pub words: Words,
}

/// A report that has been analysed before it is stored.
pub struct NewReport {
    pub id: ReportId,
    pub receipt: ReceiptHash,
    pub outcome: Outcome,
    pub parts: NewParts,
}

impl NewReport {
    pub fn stored(self, created_at: DateTime<Utc>) -> Report {
        let Outcome { title, sealed_words, analysis, public_view, author_view, notices, .. } = self.outcome;
        Report {
            id: self.id,
            created_at,
            status: Status::Done,
            error: None,
            title: title.map(|title| title.to_string()),
            receipt_hash: self.receipt.0.to_vec(),
            sealed_words,
            revision: 1,
            is_outdated: false,
            notices,
            analysis: Some(analysis),
            public_view,
            author_view,
            parts: self.parts.into_list(),
        }
    }
}

/// Gives their dates, in order.
pub async fn insert_done(
    transaction: &mut Transaction,
    reports: &mut [&mut NewReport],
) -> sqlx::Result<Vec<DateTime<Utc>>> {
    macro_rules! column {
        ($report:ident => $value:expr) => {
            reports.iter().map(|$report| $value).collect::<Vec<_>>()
        };
    }
    let mut rows = sqlx::query!(
        r#"INSERT INTO reports (position, status, revision, analyser_version,
               id, analysis, public_view, author_view, notices, title, receipt_hash, sealed_words)
           SELECT first_position(now()) + nextval('report_numbers'), 'done', 1, $9, *
           FROM unnest($1::uuid[], $2::jsonb[], $3::jsonb[], $4::jsonb[], $5::jsonb[], $6::text[], $7::bytea[], $8::bytea[])
           RETURNING id, position, time_of(position) AS "created_at!", pg_advisory_xact_lock_shared($10)::text"#,
        &column!(report => report.id.0),
        column!(report => Json(&report.outcome.analysis)) as _,
        column!(report => report.outcome.public_view.as_ref().map(Json)) as _,
        column!(report => report.outcome.author_view.as_ref().map(Json)) as _,
        column!(report => Json(&report.outcome.notices)) as _,
        column!(report => report.outcome.title.as_ref().map(Redacted::as_str)) as _,
        column!(report => &report.receipt.0[..]) as _,
        column!(report => report.outcome.sealed_words.as_ref().map(Sealed::as_bytes)) as _,
        ANALYSER_VERSION.cast_signed(),
        Lock::Grouping as i64,
    )
    .fetch_all(&mut **transaction)
    .await?;
    // Postgres promises no order.
    rows.sort_by_key(|row| reports.iter().position(|report| report.id.0 == row.id));

    let mut filed = Vec::new();
    let mut new_parts = Vec::new();
    for (report, row) in reports.iter_mut().zip(&rows) {
        filed.push(Filed { id: report.id, position: row.position, outcome: &report.outcome });
        new_parts.push((report.id, &mut report.parts));
    }
    parts::insert(transaction, new_parts).await?;
    listings::insert(transaction, &filed).await?;
    Ok(rows.iter().map(|row| row.created_at).collect())
}

/// A report that has yet to be analysed. Its title waits among its sealed words.
pub async fn insert(
    transaction: &mut Transaction,
    id: ReportId,
    created_at: Option<DateTime<Utc>>,
    receipt: ReceiptHash,
    sealed_words: Option<&Sealed>,
) -> sqlx::Result<()> {
    sqlx::query!(
        "INSERT INTO reports (id, position, status, receipt_hash, sealed_words)
         VALUES ($1, first_position(greatest(least($4, now()), '2000-01-01')) + nextval('report_numbers'), 'queued', $2, $3)",
        id.0,
        &receipt.0[..],
        sealed_words.map(Sealed::as_bytes), created_at,
    )
    .execute(&mut **transaction)
    .await?;
    Ok(())
}

pub async fn list_as_waiting(transaction: &mut Transaction, id: ReportId) -> sqlx::Result<()> {
    sqlx::query!("INSERT INTO listings (position, rank) SELECT position, 0 FROM reports WHERE id = $1", id.0)
        .execute(&mut **transaction)
        .await
        .map(drop)
}

/// Returns whether the report exists.
pub async fn requeue(transaction: &mut Transaction, id: ReportId) -> sqlx::Result<bool> {
    let updated = sqlx::query!("UPDATE reports SET status = 'queued' WHERE id = $1", id.0)
        .execute(&mut **transaction)
        .await?;
    Ok(updated.rows_affected() == 1)
}

/// One submission could not be read. That fails the report only if it has nothing else.
pub async fn fail(transaction: &mut Transaction, id: ReportId, reason: &str) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE reports SET status = next, error = CASE WHEN next = 'failed' THEN $2 END,
             notices = CASE WHEN next = 'failed' OR notices @> $3 THEN notices ELSE notices || $3 END
         FROM (SELECT CASE WHEN EXISTS (SELECT FROM uploads WHERE report_id = $1 AND is_waiting) THEN 'queued'
                   WHEN EXISTS (SELECT FROM parts WHERE report_id = $1) THEN 'done' ELSE 'failed' END AS next) AS outcome
         WHERE id = $1",
        id.0,
        reason,
        Json([Notice { text: format!("Something that was sent has been left out. {reason}"), is_confidential: false }]) as _,
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

/// Keeps others from changing the report until the transaction ends. Gives its revision, if it exists.
pub async fn lock(transaction: &mut Transaction, id: ReportId) -> sqlx::Result<Option<i32>> {
    // A split pins the report while it holds the lock on groups, which this transaction takes later.
    sqlx::query_scalar!("SELECT revision FROM reports WHERE id = $1 FOR NO KEY UPDATE", id.0)
        .fetch_optional(&mut **transaction)
        .await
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
    listings::delete(transaction, report.position).await?;
    listings::insert(transaction, &[Filed { id, position: report.position, outcome }]).await
}

impl Database {
    pub async fn report(&self, id: ReportId) -> sqlx::Result<Option<Report>> {
        let row = sqlx::query!(
            r#"SELECT time_of(position) AS "created_at!", status, error, title, receipt_hash, sealed_words, revision, analyser_version, notices AS "notices: Json<Vec<Notice>>",
                   analysis AS "analysis: Json<Analysis>", public_view AS "public_view: Json<View>",
                   author_view AS "author_view: Json<View>",
                      to_json(ARRAY(SELECT parts FROM parts WHERE report_id = $1 ORDER BY number)) AS "parts!: Json<Vec<Part>>"
               FROM reports WHERE id = $1"#,
            id.0,
        )
        .fetch_optional(&self.pool)
        .await?;
        let Some(row) = row else { return Ok(None) };
        Ok(Some(Report {
            id,
            created_at: row.created_at,
            status: parse_enum(&row.status)?,
            error: row.error,
            title: row.title,
            receipt_hash: row.receipt_hash,
            sealed_words: row.sealed_words.map(Sealed::from_stored),
            revision: row.revision,
            is_outdated: row.analyser_version.is_some_and(|version| version < ANALYSER_VERSION.cast_signed()),
            notices: row.notices.0,
            analysis: row.analysis.map(|json| json.0),
            public_view: row.public_view.map(|json| json.0),
            author_view: row.author_view.map(|json| json.0),
            parts: row.parts.0,
        }))
    }

    /// Deletes a report, and what the bot has quoted of it. Its uploads are left to expire at once.
    pub async fn delete_report(&self, id: ReportId) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        lock(&mut transaction, id).await?;
        Lock::Grouping.share(&mut transaction).await?;
        sqlx::query!(
            "UPDATE uploads SET expires_at = now(), job_id = NULL, name = NULL, sealed_words = NULL WHERE report_id = $1",
            id.0
        )
        .execute(&mut *transaction)
        .await?;
        upkeep::outdate_comments(&mut transaction, id).await?;
        upkeep::mark_report_deleted(&mut transaction, id).await?;
        sqlx::query!("DELETE FROM reports WHERE id = $1", id.0).execute(&mut *transaction).await?;
        transaction.commit().await
    }
}
