//! The whole database as Postgres's `COPY` text, which any major version reads.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use anyhow::{Context, ensure};
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;

use super::{Database, Transaction};
use crate::domain::UploadId;

/// The table of contents of a backup.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    /// The last migration that had been run.
    schema_version: i64,
    /// The names of the tables, each after those that it refers to.
    pub tables: Vec<String>,
    sequences: BTreeMap<String, i64>,
}

/// A view of the database as it was at one moment.
pub struct Snapshot(Transaction);

/// A backup that is being read in. Nothing is kept until it is finished.
pub struct Restoration {
    transaction: Transaction,
    contents: Contents,
}

/// Lists the tables, each after those that it refers to.
async fn tables(transaction: &mut Transaction) -> anyhow::Result<Vec<String>> {
    let mut waiting = sqlx::query!(
        r#"SELECT quote_ident(relname) AS "name!",
               ARRAY(SELECT quote_ident(target.relname) FROM pg_constraint JOIN pg_class AS target ON target.oid = confrelid
                     WHERE conrelid = listed.oid AND confrelid <> conrelid) AS "targets!"
           FROM pg_class AS listed
           WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND relpersistence = 'p' AND relname <> '_sqlx_migrations'
           ORDER BY relname"#
    )
    .fetch_all(&mut **transaction)
    .await?;
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let ready =
            waiting.iter().position(|table| waiting.iter().all(|other| !table.targets.contains(&other.name)));
        let ready =
            ready.context("the tables refer to each other in a circle, so no backup could be restored")?;
        ordered.push(waiting.remove(ready).name);
    }
    Ok(ordered)
}

impl Database {
    pub async fn snapshot(&self) -> sqlx::Result<Snapshot> {
        self.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await.map(Snapshot)
    }

    /// Migrates a database that holds no reports to the backup's schema, and empties it.
    pub async fn restoration(&self, contents: Contents) -> anyhow::Result<Restoration> {
        ensure!(
            super::MIGRATOR.version_exists(contents.schema_version),
            "the backup is from a newer release of tftriage"
        );
        super::MIGRATOR.run_to(contents.schema_version, &self.pool).await?;
        let mut transaction = self.begin().await?;
        let has_reports = sqlx::query_scalar!(r#"SELECT EXISTS (SELECT FROM reports) AS "exists!""#)
            .fetch_one(&mut *transaction)
            .await?;
        ensure!(!has_reports, "this installation holds reports; restore into an empty one");
        let present = tables(&mut transaction).await?;
        let is_same = present.len() == contents.tables.len()
            && contents.tables.iter().all(|table| present.contains(table));
        ensure!(is_same, "the database has other tables than the backup; restore into a new database");
        sqlx::raw_sql(AssertSqlSafe(format!("TRUNCATE {}", present.join(", "))))
            .execute(&mut *transaction)
            .await?;
        Ok(Restoration { transaction, contents })
    }
}

impl Snapshot {
    pub async fn contents(&mut self) -> anyhow::Result<Contents> {
        let sequences = sqlx::query!(
            r#"SELECT sequencename::text AS "name!", last_value AS "value!" FROM pg_sequences WHERE schemaname = current_schema() AND last_value IS NOT NULL"#
        );
        Ok(Contents {
            schema_version: sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations")
                .fetch_one(&mut *self.0)
                .await?,
            sequences: sequences
                .fetch_all(&mut *self.0)
                .await?
                .into_iter()
                .map(|row| (row.name, row.value))
                .collect(),
            tables: tables(&mut self.0).await?,
        })
    }

    /// Writes the rows of one of the tables that [`Contents`] names.
    pub async fn copy_table(&mut self, table: &str, out: &mut impl Write) -> sqlx::Result<()> {
        let mut rows = self.0.copy_out_raw(&format!("COPY {table} TO STDOUT")).await?;
        while let Some(row) = rows.try_next().await? {
            out.write_all(&row)?;
        }
        Ok(())
    }

    /// Lists the uploads whose blobs belong in the backup.
    pub async fn uploads(&mut self) -> sqlx::Result<Vec<UploadId>> {
        sqlx::query_scalar!(r#"SELECT id AS "id: UploadId" FROM uploads WHERE report_id IS NOT NULL AND (is_waiting OR expires_at > now())"#)
            .fetch_all(&mut *self.0)
            .await
    }
}

impl Restoration {
    pub async fn copy_table(&mut self, table: &str, rows: &mut impl Read) -> anyhow::Result<()> {
        ensure!(
            self.contents.tables.iter().any(|listed| listed == table),
            "the backup holds a table that it does not list"
        );
        let mut copy = self.transaction.copy_in_raw(&format!("COPY {table} FROM STDIN")).await?;
        let mut buffer = vec![0; 1 << 20];
        while let length @ 1.. = rows.read(&mut buffer)? {
            copy.send(&buffer[..length]).await?;
        }
        Ok(copy.finish().await.map(drop)?)
    }

    /// Sets the sequences, and commits.
    pub async fn finish(mut self) -> sqlx::Result<()> {
        for (name, value) in &self.contents.sequences {
            sqlx::query!("SELECT setval($1::text::regclass, $2)", name, value)
                .fetch_one(&mut *self.transaction)
                .await?;
        }
        self.transaction.commit().await
    }
}
