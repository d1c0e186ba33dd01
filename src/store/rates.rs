//! The count of each client's anonymous submissions.

use super::Database;

impl Database {
    /// Adds to a client's count for the minute. Returns the count before, and the seconds left.
    pub async fn count_submission(&self, client: &str, cost: i32) -> sqlx::Result<(i32, i32)> {
        let row = sqlx::query!(
            r#"INSERT INTO submission_counts AS old (client, window_start, used) VALUES ($1, now(), $2)
               ON CONFLICT (client) DO UPDATE SET
                   used = $2 + CASE WHEN old.window_start > now() - interval '1 minute' THEN old.used ELSE 0 END,
                   window_start = CASE WHEN old.window_start > now() - interval '1 minute' THEN old.window_start ELSE now() END
               RETURNING used, ceil(60 - extract(epoch FROM now() - window_start))::integer AS "seconds_left!""#,
            client.as_bytes(),
            cost,
        )
        .fetch_one(&self.submissions)
        .await?;
        Ok((row.used - cost, row.seconds_left))
    }

    pub async fn forget_old_submissions(&self) -> sqlx::Result<()> {
        sqlx::query!("DELETE FROM submission_counts WHERE window_start < now() - interval '1 minute'")
            .execute(&self.pool)
            .await
            .map(drop)
    }
}
