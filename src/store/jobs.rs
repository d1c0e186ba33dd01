//! The job queue. A job reads the uploads of one submission, or analyses an older report again.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use uuid::Uuid;

use super::{Database, Transaction};
use crate::domain::ReportId;

/// A dead worker's job is taken up again after this long.
pub const CLAIM: Duration = Duration::from_secs(20);

/// Each lane has its own worker, so that small uploads never wait behind large ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Lane {
    Small,
    Large,
    /// For reports that an older analyser made.
    Reanalysis,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Job {
    pub id: i64,
    claim: Uuid,
    pub report: ReportId,
    pub lane: Lane,
    /// Tries that ended in an error.
    pub failures: i32,
    /// Tries during which the service died, for whatever reason.
    pub interruptions: i32,
    /// Tries that killed a process which ran nothing else.
    pub crashes: i32,
}

pub struct Queue {
    pub name: String,
    pub depth: i64,
    /// Of what has waited longest.
    pub age_seconds: f64,
}

pub async fn enqueue(transaction: &mut Transaction, report: ReportId, lane: Lane) -> sqlx::Result<i64> {
    sqlx::query_scalar!(
        "INSERT INTO jobs (report_id, lane) VALUES ($1, $2) RETURNING id",
        report.0,
        <&str>::from(lane)
    )
    .fetch_one(&mut **transaction)
    .await
}

/// Returns whether the job was still this worker's. If not, the transaction must not be committed.
pub async fn finish(transaction: &mut Transaction, job: &Job) -> sqlx::Result<bool> {
    let deleted = sqlx::query!("DELETE FROM jobs WHERE id = $1 AND claim = $2", job.id, job.claim)
        .execute(&mut **transaction)
        .await?;
    Ok(deleted.rows_affected() == 1)
}

impl Database {
    /// The two lanes for uploads, and the bot's.
    pub async fn queues(&self) -> sqlx::Result<Vec<Queue>> {
        sqlx::query_as!(
            Queue,
            r#"SELECT name AS "name!", count(since) AS "depth!", greatest(extract(epoch FROM now() - min(since)), 0)::float8 AS "age_seconds!"
               FROM unnest(ARRAY['small', 'large', 'bot']) AS name
               LEFT JOIN (SELECT lane, created_at AS since FROM jobs UNION ALL SELECT 'bot', due_at FROM threads WHERE due_at IS NOT NULL) AS waiting
                   ON lane = name
               GROUP BY name"#
        )
        .fetch_all(&self.pool)
        .await
    }

    /// Claims the job that has been due longest. The uploads of one report are read one after another.
    pub async fn claim_job(&self, lane: Lane) -> sqlx::Result<Option<Job>> {
        let claim = Uuid::new_v4();
        let row = sqlx::query!(
            r#"UPDATE jobs SET interruptions = interruptions + (claim IS NOT NULL)::integer, claim = $2,
                   due_at = now() + make_interval(secs => $3)
               WHERE id = (
                   SELECT id FROM jobs AS due WHERE lane = $1 AND due_at <= now()
                       AND NOT EXISTS (SELECT FROM jobs WHERE report_id = due.report_id AND id < due.id AND lane <> 'reanalysis')
                   ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED
               )
               RETURNING id, report_id AS "report: ReportId", failures, interruptions, crashes"#,
            <&str>::from(lane),
            claim,
            CLAIM.as_secs_f64(),
        );
        Ok(row.fetch_optional(&self.pool).await?.map(|row| Job {
            id: row.id,
            claim,
            report: row.report,
            lane,
            failures: row.failures,
            interruptions: row.interruptions,
            crashes: row.crashes,
        }))
    }

    pub async fn renew_claim(&self, job: &Job) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE jobs SET due_at = now() + make_interval(secs => $3) WHERE id = $1 AND claim = $2",
            job.id,
            job.claim,
            CLAIM.as_secs_f64(),
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Gives the job back for a later try, with its counts of failures and crashes as they are now.
    pub async fn retry_job(&self, job: &Job, delay: Duration) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE jobs SET claim = NULL, failures = $4, crashes = $5, due_at = now() + make_interval(secs => $3)
             WHERE id = $1 AND claim = $2",
            job.id,
            job.claim,
            delay.as_secs_f64(),
            job.failures,
            job.crashes,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Gives the job back at no cost to it, to the lane named.
    pub async fn release_job(&self, job: &Job, lane: Lane) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE jobs SET claim = NULL, lane = $3, due_at = now() WHERE id = $1 AND claim = $2",
            job.id,
            job.claim,
            <&str>::from(lane),
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }
}
