//! The figures of groups and days. They are recounted from the listings, so an error cannot build up.

use serde_json::Value;
use strum::IntoEnumIterator;
use tftriage_engine::{Cause, ErrorKind};

use crate::domain::reports::DayCount;
use crate::store::{Database, Lock};

impl Database {
    /// Recounts all stale summaries. It runs before any is read.
    pub async fn refresh_summaries(&self) -> sqlx::Result<()> {
        self.refresh_some_summaries(None).await
    }

    /// Recounts stale summaries, of at most `limit` groups.
    ///
    /// It runs in the background, so that little is left for a reader. The limit keeps it from holding up
    /// submissions.
    pub async fn refresh_some_summaries(&self, limit: Option<i64>) -> sqlx::Result<()> {
        let is_due = sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM stale_summaries)
                   OR EXISTS (SELECT FROM groups WHERE this_week + last_week > 0 AND counted_on < current_date) AS "due!""#
        );
        if !is_due.fetch_one(&self.pool).await? {
            return Ok(());
        }
        let mut transaction = self.begin().await?;
        Lock::Summaries.take(&mut transaction).await?;
        let stale = sqlx::query!(
            r#"WITH taken AS (
                   DELETE FROM stale_summaries
                   WHERE $1::bigint IS NULL OR group_id IS NULL
                       OR group_id = ANY(ARRAY(SELECT group_id FROM stale_summaries WHERE group_id IS NOT NULL LIMIT $1))
                   RETURNING group_id, day
               )
               SELECT ARRAY(SELECT DISTINCT day FROM taken WHERE day IS NOT NULL) AS "days!",
                   ARRAY(SELECT group_id FROM taken WHERE group_id IS NOT NULL
                         UNION (SELECT id FROM groups WHERE this_week + last_week > 0 AND counted_on < current_date LIMIT $1)) AS "groups!""#,
            limit,
        )
        .fetch_one(&mut *transaction)
        .await?;
        sqlx::query!(
            "INSERT INTO day_counts
             SELECT day, (SELECT count(*) FROM reports WHERE position >= first_position(day) AND position < first_position(day + 1))
             FROM unnest($1::date[]) AS day
             ON CONFLICT (day) DO UPDATE SET report_count = excluded.report_count",
            &stale.days,
        )
        .execute(&mut *transaction)
        .await?;
        // A plan that was kept from when the tables were small would read them whole.
        sqlx::query_file!("src/store/groups/summarise_groups.sql", &stale.groups, usual_owners(), labels())
            .persistent(false)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await
    }

    /// Counts the reports of each day up to today, the oldest first.
    pub async fn day_counts(&self, days: i32) -> sqlx::Result<Vec<DayCount>> {
        self.refresh_summaries().await?;
        sqlx::query_as!(
            DayCount,
            r#"SELECT current_date - ago AS "day!", coalesce(report_count, 0) AS "report_count!"
               FROM generate_series(0, $1 - 1) AS ago LEFT JOIN day_counts ON day = current_date - ago ORDER BY ago DESC"#,
            days,
        )
        .fetch_all(&self.pool)
        .await
    }
}

fn usual_owners() -> Value {
    Cause::iter().map(|cause| (cause.name(), <&str>::from(cause.rule().usual_owner()))).collect()
}

/// Returns the words that the pages show for each kind and each cause.
fn labels() -> Value {
    let kinds = ErrorKind::iter().map(|kind| (format!("kind {kind}"), kind.label()));
    kinds.chain(Cause::iter().map(|cause| (format!("cause {cause}"), cause.rule().title))).collect()
}
