//! All SQL, the blob store, the mirrors of repositories and the embedded Postgres.

pub mod access;
pub mod alerts;
mod blobs;
mod dump;
pub mod embedded;
pub mod groups;

pub mod inbox;
pub mod jobs;
pub mod mirrors;
mod outage;
pub mod reports;
pub mod search;
pub mod sources;
pub mod threads;

use std::time::Duration;

use anyhow::Context;
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::postgres::PgPoolOptions;
use sqlx::{ConnectOptions as _, Connection, PgPool};

pub use sqlx::postgres::PgConnectOptions as ConnectOptions;

pub use blobs::Blobs;
pub use outage::{is_certain_outage, is_outage};

static MIGRATOR: Migrator = sqlx::migrate!();

/// A transaction, which is rolled back unless it is committed.
pub type Transaction = sqlx::PgTransaction<'static>;

/// The connections to Postgres. Each file of the store adds the queries of its subject.
#[derive(Clone)]
pub struct Database {
    pool: PgPool,
    /// The connections that count and store submissions, so that a flood of them leaves `pool` to the rest.
    submissions: PgPool,
}

impl Database {
    /// Connects, without migrating.
    pub async fn connect(options: ConnectOptions) -> anyhow::Result<Self> {
        // Only a connection that has been idle for a while is asked whether it still works.
        let pool = PgPoolOptions::new().acquire_timeout(Duration::from_secs(10)).test_before_acquire(false);
        let pool = pool.before_acquire(|connection, about| {
            Box::pin(async move {
                if about.idle_for < Duration::from_millis(100) {
                    Ok(true)
                } else {
                    connection.ping().await.map(|()| true)
                }
            })
        });
        // Postgres quotes the start of a word that is too long to index in a notice.
        let options = options.disable_statement_logging().options([
            ("client_min_messages", "warning"),
            ("timezone", "UTC"),
            ("jit", "off"),
            // Enough for the time between two calls of `merge_new_words`.
            ("gin_pending_list_limit", "16MB"),
            ("max_parallel_workers_per_gather", "0"),
        ]);
        Ok(Self {
            submissions: pool.clone().max_connections(5).connect_lazy_with(options.clone()),
            pool: pool
                .max_connections(11)
                .connect_with(options)
                .await
                .context("cannot connect to Postgres")?,
        })
    }

    /// Brings the schema up to date. Processes that start together take turns.
    pub async fn migrate(&self) -> anyhow::Result<()> {
        match MIGRATOR.run(&self.pool).await {
            Err(MigrateError::VersionMissing(_)) => anyhow::bail!(
                "the data is from a newer release of tftriage, and was left as it is; upgrade tftriage"
            ),
            migrated => migrated.context("cannot migrate the database"),
        }
    }

    /// Returns the size of the database's files and the sealed uploads together.
    pub async fn stored_bytes(&self) -> sqlx::Result<i64> {
        sqlx::query_scalar!(r#"SELECT (pg_database_size(current_database()) + coalesce(sum(size), 0))::bigint AS "bytes!" FROM uploads"#)
            .fetch_one(&self.pool)
            .await
    }

    pub async fn begin(&self) -> sqlx::Result<Transaction> {
        self.pool.begin().await
    }

    /// Begins a transaction on one of the connections that are kept for submissions.
    pub async fn begin_submission(&self) -> sqlx::Result<Transaction> {
        self.submissions.begin().await
    }

    pub async fn is_reachable(&self) -> bool {
        self.pool.acquire().await.is_ok()
    }

    pub async fn close(&self) {
        tokio::join!(self.pool.close(), self.submissions.close());
    }
}

/// Locks that last to the end of a transaction, across all processes.
#[derive(Clone, Copy)]
enum Lock {
    /// Shared to file a report under its groups, and taken to change those.
    Grouping = 1,
    Summaries = 2,
    Bot = 3,
    /// Shared to remove blobs, and taken to keep them all for a backup.
    Blobs = 4,
}

/// A lock that is held until this is dropped.
pub struct AdvisoryLock(#[expect(dead_code, reason = "it holds the lock")] Transaction);

impl Lock {
    async fn hold(self, database: &Database) -> sqlx::Result<AdvisoryLock> {
        let mut transaction = database.begin().await?;
        self.take(&mut transaction).await.map(|()| AdvisoryLock(transaction))
    }

    async fn take(self, transaction: &mut Transaction) -> sqlx::Result<()> {
        sqlx::query!("SELECT FROM pg_advisory_xact_lock($1)", self as i64)
            .execute(&mut **transaction)
            .await
            .map(drop)
    }

    async fn share(self, transaction: &mut Transaction) -> sqlx::Result<()> {
        sqlx::query!("SELECT FROM pg_advisory_xact_lock_shared($1)", self as i64)
            .execute(&mut **transaction)
            .await
            .map(drop)
    }
}

/// Parses a column that holds the name of an enum's variant.
fn parse_enum<T: std::str::FromStr<Err = strum::ParseError>>(column: &str) -> sqlx::Result<T> {
    column.parse().map_err(|error| sqlx::Error::Decode(Box::new(error)))
}
