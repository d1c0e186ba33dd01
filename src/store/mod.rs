//! All SQL, the blob store and the embedded Postgres.

mod blobs;
pub mod credentials;
pub mod decisions;
pub mod embedded;
pub mod facets;
pub mod fixes;
pub mod groups;
mod ids;
pub mod jobs;
mod listings;
pub mod lists;
pub mod log;
pub mod parts;
mod rates;
pub mod reports;
pub mod repositories;
pub mod search;
pub mod summaries;
pub mod threads;
pub mod uploads;
mod words;

use std::time::Duration;

use anyhow::Context;
pub use blobs::Blobs;
pub use ids::{GroupId, PartNumber, ReportId, UploadId};
pub use sqlx::postgres::PgConnectOptions as ConnectOptions;
use sqlx::postgres::PgPoolOptions;
use sqlx::{ConnectOptions as _, PgPool};

pub type Transaction = sqlx::PgTransaction<'static>;

#[derive(Clone)]
pub struct Database {
    pool: PgPool,
}

impl Database {
    /// Connects and migrates.
    pub async fn open(options: ConnectOptions) -> anyhow::Result<Self> {
        let pool = PgPoolOptions::new().max_connections(16).acquire_timeout(Duration::from_secs(10));
        // Postgres quotes the start of a word that is too long to index in a notice.
        let options = options.disable_statement_logging().options([
            ("client_min_messages", "warning"),
            ("timezone", "UTC"),
            ("jit", "off"),
        ]);
        let pool = pool.connect_with(options).await.context("cannot connect to Postgres")?;
        sqlx::migrate!().run(&pool).await.context("cannot migrate the database")?;
        Ok(Self { pool })
    }

    pub async fn begin(&self) -> sqlx::Result<Transaction> {
        self.pool.begin().await
    }

    pub async fn is_reachable(&self) -> bool {
        self.pool.acquire().await.is_ok()
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

/// Locks that last to the end of a transaction, across all processes.
#[derive(Clone, Copy)]
enum Lock {
    /// Shared to file a report under its groups, and taken to change those.
    Grouping = 1,
    Summaries = 2,
    Bot = 3,
}

impl Lock {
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

/// Reads a column that holds one of an enum's words.
fn word<T: std::str::FromStr<Err = strum::ParseError>>(column: &str) -> sqlx::Result<T> {
    column.parse().map_err(|error| sqlx::Error::Decode(Box::new(error)))
}
