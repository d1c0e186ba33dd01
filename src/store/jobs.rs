//! The job queue's table: adding jobs, claiming them, and recording how each try went.

use std::time::Duration;

use sqlx::PgConnection;
use sqlx::types::Json;
use strum::VariantNames;
use uuid::Uuid;

use super::Database;
use crate::domain::jobs::{CLAIM_LIFETIME, Claim, ClaimedJob, Job, Lane, QueueSize, RetryReason};

/// Adds a job that is due now, and returns its id.
pub async fn enqueue(connection: &mut PgConnection, job: &Job, lane: Lane) -> sqlx::Result<i64> {
    enqueue_after(connection, job, lane, Duration::ZERO).await
}

/// Adds a job that is due after a delay at the latest, and returns its id.
///
/// It replaces a job with the same dedupe key and starts with fresh tries, though it stays isolated if that
/// job was. If that job is running, this one runs after it.
pub async fn enqueue_after(
    connection: &mut PgConnection,
    job: &Job,
    lane: Lane,
    delay: Duration,
) -> sqlx::Result<i64> {
    sqlx::query_scalar!(
        "INSERT INTO jobs AS old (kind, payload, dedupe_key, report_id, lane, due_at)
         VALUES ($1::jsonb->>'kind', $1::jsonb->'payload', $2, $3, $4, now() + make_interval(secs => $5))
         ON CONFLICT (dedupe_key) DO UPDATE SET kind = excluded.kind, payload = excluded.payload, lane = excluded.lane,
             due_at = least(old.due_at, excluded.due_at), generation = old.generation + 1,
             failures = 0, crashes = 0, interruptions = least(old.interruptions, 1)
         RETURNING id",
        Json(job) as _,
        job.dedupe_key(),
        job.report().map(|report| report.0),
        <&str>::from(lane),
        delay.as_secs_f64(),
    )
    .fetch_one(connection)
    .await
}

/// Adds a job, unless one with the same dedupe key can stand in for it.
///
/// That job keeps its payload and its lane. It runs once more if it is running, and anew if it was given up.
pub async fn enqueue_or_repeat(connection: &mut PgConnection, job: &Job, lane: Lane) -> sqlx::Result<()> {
    sqlx::query!(
        "INSERT INTO jobs AS old (kind, payload, dedupe_key, report_id, lane)
         VALUES ($1::jsonb->>'kind', $1::jsonb->'payload', $2, $3, $4)
         ON CONFLICT (dedupe_key) DO UPDATE SET due_at = coalesce(old.due_at, now()), generation = old.generation + 1,
             failures = CASE WHEN old.due_at IS NULL THEN 0 ELSE old.failures END,
             crashes = CASE WHEN old.due_at IS NULL THEN 0 ELSE old.crashes END,
             interruptions = CASE WHEN old.due_at IS NULL THEN least(old.interruptions, 1) ELSE old.interruptions END",
        Json(job) as _,
        job.dedupe_key(),
        job.report().map(|report| report.0),
        <&str>::from(lane),
    )
    .execute(connection)
    .await?;
    Ok(())
}

/// Removes a job that is done, or leaves it due if it has been asked for again since it was claimed.
///
/// Returns whether the claim still held. If not, the job's work must not be committed.
pub async fn finish(connection: &mut PgConnection, claim: &Claim) -> sqlx::Result<bool> {
    let deleted = sqlx::query!(
        "DELETE FROM jobs WHERE id = $1 AND claim = $2 AND generation = $3",
        claim.job_id,
        claim.token,
        claim.generation,
    );
    if deleted.execute(&mut *connection).await?.rows_affected() == 1 {
        return Ok(true);
    }
    let kept = sqlx::query!(
        "UPDATE jobs SET claim = NULL, claimed_until = NULL, error = NULL, failures = 0, crashes = 0, interruptions = 0
         WHERE id = $1 AND claim = $2",
        claim.job_id,
        claim.token,
    );
    Ok(kept.execute(connection).await?.rows_affected() == 1)
}

impl Database {
    /// Adds a job unless there is one with its dedupe key, or its report is gone. Returns whether it did.
    pub async fn enqueue_once(&self, job: &Job, lane: Lane) -> sqlx::Result<bool> {
        let inserted = sqlx::query!(
            "INSERT INTO jobs (kind, payload, dedupe_key, report_id, lane)
             SELECT $1::jsonb->>'kind', $1::jsonb->'payload', $2, $3, $4
             WHERE $3::uuid IS NULL OR EXISTS (SELECT FROM reports WHERE id = $3 FOR KEY SHARE)
             ON CONFLICT (dedupe_key) DO NOTHING",
            Json(job) as _,
            job.dedupe_key(),
            job.report().map(|report| report.0),
            <&str>::from(lane),
        );
        Ok(inserted.execute(&self.pool).await?.rows_affected() == 1)
    }

    /// Measures the jobs that wait or run in these lanes.
    pub async fn queue_size(&self, lanes: &[Lane]) -> sqlx::Result<QueueSize> {
        let lanes: Vec<&str> = lanes.iter().map(|&lane| lane.into()).collect();
        // The row of a job with a dedupe key serves request after request, so its age says nothing.
        sqlx::query_as!(
            QueueSize,
            r#"SELECT count(*) AS "depth!",
                   greatest(extract(epoch FROM now() - min(CASE WHEN dedupe_key IS NULL THEN created_at ELSE due_at END)), 0)::float8 AS "age_seconds!"
               FROM jobs WHERE lane = ANY($1) AND due_at IS NOT NULL"#,
            lanes as _,
        )
        .fetch_one(&self.pool)
        .await
    }

    /// Returns whether a lane has a job that is due and not under a live claim.
    pub async fn has_due_job(&self, lane: Lane) -> sqlx::Result<bool> {
        sqlx::query_scalar!(
            r#"SELECT EXISTS (
                   SELECT FROM jobs
                   WHERE lane = $1 AND kind = ANY($2) AND due_at <= now() AND (claimed_until IS NULL OR claimed_until <= now())
               ) AS "exists!""#, <&str>::from(lane), Job::VARIANTS as _,
        )
        .fetch_one(&self.pool)
        .await
    }

    /// Claims the job that has been due longest in a lane. A claim that has run out counts as an interruption.
    ///
    /// A job waits for the earlier uploads of its report. A kind from a newer release is left to that release.
    pub async fn claim_job(&self, lane: Lane) -> sqlx::Result<Option<ClaimedJob>> {
        let token = Uuid::new_v4();
        let row = sqlx::query!(
            r#"UPDATE jobs SET interruptions = interruptions + (claim IS NOT NULL)::integer, claim = $2,
                   claimed_until = now() + make_interval(secs => $3)
               WHERE id = (
                   SELECT id FROM jobs AS due
                   WHERE lane = $1 AND kind = ANY($4) AND due_at <= now() AND (claimed_until IS NULL OR claimed_until <= now())
                       AND NOT EXISTS (SELECT FROM jobs WHERE report_id = due.report_id AND id < due.id AND kind = 'read_uploads')
                   ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED
               )
               RETURNING id, jsonb_build_object('kind', kind, 'payload', payload) AS "job!: Json<Job>",
                   generation, failures, interruptions, crashes"#,
            <&str>::from(lane),
            token,
            CLAIM_LIFETIME.as_secs_f64(),
            Job::VARIANTS as _,
        );
        let Some(row) = row.fetch_optional(&self.pool).await? else { return Ok(None) };
        let claim = Claim {
            job_id: row.id,
            token,
            lane,
            generation: row.generation,
            failures: row.failures,
            interruptions: row.interruptions,
            crashes: row.crashes,
        };
        Ok(Some(ClaimedJob { job: row.job.0, claim }))
    }

    /// Extends a claim by its lifetime, from now.
    pub async fn renew_claim(&self, claim: &Claim) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE jobs SET claimed_until = now() + make_interval(secs => $3) WHERE id = $1 AND claim = $2",
            claim.job_id,
            claim.token,
            CLAIM_LIFETIME.as_secs_f64(),
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Does what [`finish`] does, outside any transaction.
    pub async fn finish_job(&self, claim: &Claim) -> sqlx::Result<()> {
        finish(&mut *self.pool.acquire().await?, claim).await?;
        Ok(())
    }

    /// Gives a job back for another try. The delay does not apply if the job has been asked for again meanwhile.
    pub async fn retry_job(
        &self,
        claim: &Claim,
        reason: RetryReason<'_>,
        delay: Duration,
    ) -> sqlx::Result<()> {
        let (error, failures, crashes) = match reason {
            RetryReason::Blameless => (None, 0, 0),
            RetryReason::Failure(error) => (Some(error), 1, 0),
            RetryReason::Crash(error) => (Some(error), 0, 1),
        };
        sqlx::query!(
            "UPDATE jobs SET claim = NULL, claimed_until = NULL, error = coalesce($5, error), failures = failures + $6, crashes = crashes + $7,
                 due_at = CASE WHEN generation = $3 THEN now() + make_interval(secs => $4) ELSE due_at END
             WHERE id = $1 AND claim = $2",
            claim.job_id,
            claim.token,
            claim.generation,
            delay.as_secs_f64(),
            error,
            failures,
            crashes,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Keeps a job as failed until it is asked for again. Without an error, that of its last try stays.
    pub async fn fail_job(&self, claim: &Claim, error: Option<&str>) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE jobs SET claim = NULL, claimed_until = NULL, error = coalesce($4, error),
                 due_at = CASE WHEN generation <> $3 THEN due_at END
             WHERE id = $1 AND claim = $2",
            claim.job_id,
            claim.token,
            claim.generation,
            error,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Gives a job back at no cost to it, in another lane if one is named.
    pub async fn release_job(&self, claim: &Claim, new_lane: Option<Lane>) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE jobs SET claim = NULL, claimed_until = NULL, lane = coalesce($3, lane) WHERE id = $1 AND claim = $2",
            claim.job_id,
            claim.token,
            new_lane.map(<&str>::from),
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }
}
