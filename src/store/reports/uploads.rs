//! The record of each sealed original in the blob store.

use std::time::Duration;

use chrono::{DateTime, Utc};
use tftriage_engine::redact::Redacted;
use uuid::Uuid;

use crate::domain::{ReportId, Sealed, UploadId};
use crate::store::{AdvisoryLock, Database, Lock, Transaction};

/// The record of a paste or a file in the blob store.
pub struct Upload {
    pub id: UploadId,
    pub name: Option<String>,
    pub size: i64,
    pub is_paste: bool,
    /// Whether the service gave up on it, so that it is kept for a retry.
    pub is_unread: bool,
    /// The job that it waits for.
    pub job_id: Option<i64>,
    pub sealed_words: Option<Sealed>,
    pub expires_at: DateTime<Utc>,
}

/// Gives reserved uploads to a report, where they wait for a job, if there is one.
pub async fn attach(
    transaction: &mut Transaction,
    ids: &[UploadId],
    report: ReportId,
    job: Option<i64>,
    sealed_words: Option<&Sealed>,
) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE uploads SET report_id = $2, job_id = $4, is_unread = false, sealed_words = coalesce($3, sealed_words) WHERE id = ANY($1)",
        ids as _,
        report.0,
        sealed_words.map(Sealed::as_bytes), job,
    )
    .execute(&mut **transaction)
    .await?;
    Ok(())
}

/// Starts the retention period of uploads that have been read. A paste has none.
pub async fn retire(
    transaction: &mut Transaction,
    ids: &[UploadId],
    retention: Duration,
) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE uploads SET job_id = NULL, name = NULL, sealed_words = NULL,
             expires_at = now() + make_interval(secs => CASE WHEN is_paste THEN 0 ELSE $2::float8 END)
         WHERE id = ANY($1)",
        ids as _,
        retention.as_secs_f64(),
    )
    .execute(&mut **transaction)
    .await?;
    Ok(())
}

/// Keeps uploads that the service failed on for a week, in which a maintainer can retry them.
pub async fn set_aside(transaction: &mut Transaction, ids: &[UploadId]) -> sqlx::Result<()> {
    sqlx::query!("UPDATE uploads SET job_id = NULL, is_unread = true, expires_at = now() + interval '7 days' WHERE id = ANY($1)", ids as _)
        .execute(&mut **transaction)
        .await
        .map(drop)
}

impl Database {
    /// Keeps every blob from being removed until the returned lock is dropped.
    pub async fn keep_all_blobs(&self) -> sqlx::Result<AdvisoryLock> {
        Lock::Blobs.hold(self).await
    }

    /// Records an upload before its blob is written. If no report takes it, it expires within the hour.
    pub async fn reserve_upload(
        &self,
        name: Option<&Redacted>,
        size: u64,
        is_paste: bool,
    ) -> sqlx::Result<UploadId> {
        let id = UploadId(Uuid::new_v4());
        sqlx::query!(
            "INSERT INTO uploads (id, name, size, is_paste, expires_at) VALUES ($1, $2, $3, $4, now() + interval '1 hour')",
            id.0,
            name.map(Redacted::as_str),
            size.cast_signed(),
            is_paste,
        )
        .execute(&self.pool)
        .await?;
        Ok(id)
    }

    /// Lists the uploads that wait to be read or are still kept, in the order in which they were sent.
    pub async fn uploads(&self, report: ReportId) -> sqlx::Result<Vec<Upload>> {
        let rows = sqlx::query!(
            r#"SELECT id AS "id: UploadId", name, size, is_paste, is_unread, job_id, sealed_words, expires_at
               FROM uploads WHERE report_id = $1 AND (is_waiting OR expires_at > now()) ORDER BY position"#,
            report.0,
        );
        let uploads = rows.fetch_all(&self.pool).await?.into_iter().map(|row| Upload {
            id: row.id,
            name: row.name,
            size: row.size,
            is_paste: row.is_paste,
            is_unread: row.is_unread,
            job_id: row.job_id,
            sealed_words: row.sealed_words.map(Sealed::from_stored),
            expires_at: row.expires_at,
        });
        Ok(uploads.collect())
    }
}

/// Deletes the rows of some expired uploads, or of none while a backup is made.
///
/// The transaction must not be committed before their blobs are gone.
pub async fn take_expired(transaction: &mut Transaction) -> sqlx::Result<Vec<UploadId>> {
    sqlx::query_scalar!(
        r#"DELETE FROM uploads WHERE (SELECT pg_try_advisory_xact_lock_shared($1)) AND id IN (
               SELECT id FROM uploads WHERE expires_at <= now() AND NOT is_waiting LIMIT 100 FOR UPDATE SKIP LOCKED)
           RETURNING id AS "id: UploadId""#,
        Lock::Blobs as i64,
    )
    .fetch_all(&mut **transaction)
    .await
}
