//! All SQL, the blob store and the embedded Postgres.

pub mod access;
mod blobs;
pub mod embedded;
mod ids;
pub mod jobs;
pub mod lists;
pub mod parts;
pub mod reports;
pub mod uploads;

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
        let options = options.disable_statement_logging().options([("client_min_messages", "warning")]);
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

/// Reads a column that holds one of an enum's words.
fn word<T: std::str::FromStr<Err = strum::ParseError>>(column: &str) -> sqlx::Result<T> {
    column.parse().map_err(|error| sqlx::Error::Decode(Box::new(error)))
}
