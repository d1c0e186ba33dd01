//! The count of each client's anonymous submissions.

use crate::domain::access::Usage;
use crate::store::Database;

/// An addition to a client's count.
pub struct Charge {
    /// A keyed hash of the client's address.
    pub client: String,
    pub cost: i32,
}

impl Database {
    /// Adds the charges in their order, and returns the usage before each.
    pub async fn count_submissions(&self, charges: &[Charge]) -> sqlx::Result<Vec<Usage>> {
        let (clients, costs): (Vec<&[u8]>, Vec<i32>) =
            charges.iter().map(|charge| (charge.client.as_bytes(), charge.cost)).unzip();
        // Processes lock the rows in one order, so that none waits for another in a circle.
        sqlx::query_as!(
            Usage,
            r#"WITH charges AS (
                   SELECT * FROM unnest((SELECT $1::bytea[]), (SELECT $2::integer[])) WITH ORDINALITY AS new (client, cost, place)
               ), counted AS (
                   INSERT INTO submission_counts AS old (client, window_start, used)
                   SELECT client, now(), sum(cost) FROM charges GROUP BY client ORDER BY client
                   ON CONFLICT (client) DO UPDATE SET
                       used = excluded.used + CASE WHEN old.window_start > now() - interval '1 minute' THEN old.used ELSE 0 END,
                       window_start = CASE WHEN old.window_start > now() - interval '1 minute' THEN old.window_start ELSE now() END
                   RETURNING *
               )
               SELECT (used - sum(cost) OVER (PARTITION BY client ORDER BY place DESC))::integer AS "used!",
                   ceil(60 - extract(epoch FROM now() - window_start))::integer AS "seconds_left!"
               FROM charges JOIN counted USING (client) ORDER BY place"#,
            &clients as _,
            &costs,
        )
        .fetch_all(&self.submissions)
        .await
    }

    /// Deletes the counts whose minute is over.
    pub async fn forget_old_submissions(&self) -> sqlx::Result<()> {
        // Waiting for a row that is being counted could close a circle.
        sqlx::query!(
            "DELETE FROM submission_counts WHERE client IN (
                 SELECT client FROM submission_counts WHERE window_start < now() - interval '1 minute' FOR UPDATE SKIP LOCKED
             )"
        )
            .execute(&self.pool)
            .await
            .map(drop)
    }
}
