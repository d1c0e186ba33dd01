//! Inserts new reports, either analysed or waiting for a job.

use chrono::{DateTime, Utc};
use sqlx::types::Json;
use tftriage_engine::ANALYSER_VERSION;
use tftriage_engine::redact::Redacted;
use tftriage_intake::ReceiptHash;

use super::listings::{self, AnalysedReport};
use super::load::Report;
use super::outcome::Outcome;
use super::parts::{self, NewParts};
use crate::domain::reports::Status;
use crate::domain::{ReportId, Sealed};
use crate::store::{Lock, Transaction};

/// A report that has been analysed before it is stored.
pub struct NewReport {
    pub id: ReportId,
    pub receipt: ReceiptHash,
    pub outcome: Outcome,
    pub parts: NewParts,
}

impl NewReport {
    /// Returns the report as it would be loaded after its insertion.
    pub fn into_stored(self, created_at: DateTime<Utc>) -> Report {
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

/// Inserts analysed reports with their parts and listings, and returns their dates in order.
pub async fn insert_analysed(
    transaction: &mut Transaction,
    reports: &mut [&mut NewReport],
) -> sqlx::Result<Vec<DateTime<Utc>>> {
    macro_rules! column {
        ($report:ident => $value:expr) => {
            reports.iter().map(|$report| $value).collect::<Vec<_>>()
        };
    }
    // A position starts with the time, so lists sort by it. The lock on groups, which the listings
    // need, is taken in the same statement to save a round trip.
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

    let mut analysed = Vec::new();
    let mut new_parts = Vec::new();
    for (report, row) in reports.iter_mut().zip(&rows) {
        analysed.push(AnalysedReport { id: report.id, position: row.position, outcome: &report.outcome });
        new_parts.push((report.id, &mut report.parts));
    }
    parts::insert(transaction, new_parts).await?;
    listings::insert(transaction, &analysed).await?;
    Ok(rows.iter().map(|row| row.created_at).collect())
}

/// Inserts a report that has yet to be analysed. Its title waits among its sealed words.
pub async fn insert_queued(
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

/// Gives a report without an analysis its row in the list of reports.
pub async fn list_as_waiting(transaction: &mut Transaction, id: ReportId) -> sqlx::Result<()> {
    sqlx::query!("INSERT INTO listings (position, rank) SELECT position, 0 FROM reports WHERE id = $1", id.0)
        .execute(&mut **transaction)
        .await
        .map(drop)
}
