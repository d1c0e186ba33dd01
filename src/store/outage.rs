//! Telling an outage of the storage from an error that the work itself has caused.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tftriage_intake::IntakeError;

use super::Database;

/// Postgres's classes for a broken connection, a lack of resources, and a cancelled statement or shutdown.
const OUTAGE_CLASSES: [&str; 3] = ["08", "53", "57"];
/// Postgres's codes for a full disk, too many connections, and a server that is starting or stopping.
const CERTAIN_OUTAGE_CODES: [&str; 3] = ["53100", "53300", "57P03"];

/// Whether an error may be that of a database, a blob store or a disk that is away or full for now.
///
/// One statement or one blob can also cause such an error each time, as with a statement timeout.
pub fn is_outage(error: &anyhow::Error) -> bool {
    let is_full = |error: &io::Error| error.kind() == io::ErrorKind::StorageFull;
    error.chain().any(|cause| match as_database_error(cause) {
        Some(sqlx::Error::Database(error)) => {
            error.code().is_some_and(|code| OUTAGE_CLASSES.iter().any(|class| code.starts_with(class)))
        }
        Some(other) => matches!(other, sqlx::Error::PoolTimedOut | sqlx::Error::Io(_)),
        None => {
            matches!(cause.downcast_ref(), Some(object_store::Error::Generic { .. }))
                || matches!(cause.downcast_ref(), Some(IntakeError::Io(error)) if is_full(error))
                || cause.downcast_ref().is_some_and(is_full)
        }
    })
}

/// Whether an error says by itself that the database can take no work for now.
pub fn is_certain_outage(error: &anyhow::Error) -> bool {
    error.chain().filter_map(as_database_error).any(|error| match error {
        sqlx::Error::Database(error) => {
            error.code().is_some_and(|code| CERTAIN_OUTAGE_CODES.contains(&&*code))
        }
        other => matches!(other, sqlx::Error::PoolTimedOut),
    })
}

fn as_database_error<'e>(cause: &'e (dyn Error + 'static)) -> Option<&'e sqlx::Error> {
    cause.downcast_ref().or(cause.downcast_ref().map(Arc::<sqlx::Error>::as_ref))
}

impl Database {
    /// Whether Postgres answers, and has been running for at least this long.
    pub async fn has_been_up_for(&self, time: Duration) -> bool {
        let is_up = sqlx::query_scalar!(
            r#"SELECT pg_postmaster_start_time() < now() - make_interval(secs => $1) AS "is_up!""#,
            time.as_secs_f64(),
        );
        is_up.fetch_one(&self.pool).await.unwrap_or(false)
    }
}
