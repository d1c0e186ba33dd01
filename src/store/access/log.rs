//! The access log: who downloaded or changed what.

use sqlx::PgExecutor;

use crate::domain::access_log::{About, Action, LogEntry};
use crate::domain::{GroupId, ReportId};
use crate::store::{Database, Transaction};

/// Returns the values of the columns `report_id` and `group_id`.
fn id_columns(about: About) -> (Option<uuid::Uuid>, Option<i64>) {
    match about {
        About::Site => (None, None),
        About::Report(id) => (Some(id.0), None),
        About::Group(id) => (None, Some(id.0)),
    }
}

async fn insert(
    executor: impl PgExecutor<'_>,
    actor: &str,
    action: Action,
    about: About,
    detail: &str,
) -> sqlx::Result<()> {
    let (report, group) = id_columns(about);
    sqlx::query!(
        "INSERT INTO access_log (actor, action, report_id, group_id, detail) VALUES ($1, $2, $3, $4, $5)",
        actor,
        <&str>::from(action),
        report,
        group,
        detail,
    )
    .execute(executor)
    .await
    .map(drop)
}

/// Logs a change in the transaction that makes it.
pub async fn write(
    transaction: &mut Transaction,
    actor: &str,
    action: Action,
    about: About,
    detail: &str,
) -> sqlx::Result<()> {
    insert(&mut **transaction, actor, action, about, detail).await
}

impl Database {
    /// Logs something that has no transaction of its own.
    pub async fn log(&self, actor: &str, action: Action, about: About, detail: &str) -> sqlx::Result<()> {
        insert(&self.pool, actor, action, about, detail).await
    }

    /// Returns the newest 100 entries before a cursor.
    ///
    /// For the site, those are taken from all entries. A group also has those of the groups merged into it.
    pub async fn log_entries(&self, about: About, before: Option<i64>) -> sqlx::Result<Vec<LogEntry>> {
        let (report, group) = id_columns(about);
        sqlx::query_as!(
            LogEntry,
            r#"SELECT id, at, actor, action, report_id AS "report_id: ReportId", group_id AS "group_id: GroupId", detail
               FROM access_log
               WHERE ($1::uuid IS NULL OR report_id = $1) AND ($3::bigint IS NULL OR id < $3)
                   AND ($2::bigint IS NULL OR group_id = ANY(ARRAY(SELECT id FROM groups WHERE id = $2 OR root_id = $2)))
               ORDER BY id DESC LIMIT 100"#,
            report,
            group,
            before,
        )
        .fetch_all(&self.pool)
        .await
    }
}
