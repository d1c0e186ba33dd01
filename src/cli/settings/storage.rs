//! Where the service keeps its data, and how it is wired to that.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tftriage_intake::KeyFolder;

use super::data_dir::DataDir;
use super::parse_base_url;
use crate::cli::input::Patterns;
use crate::service::{Capacity, Service};
use crate::store::embedded::{Embedded, IfRunning};
use crate::store::mirrors::Mirrors;
use crate::store::{Blobs, ConnectOptions, Database};

#[derive(clap::Args)]
pub struct StorageArgs {
    #[command(flatten)]
    pub data_dir: DataDir,
    /// The Postgres to use [default: an embedded one in the data folder]
    #[arg(long, value_name = "URL", env = "DATABASE_URL", hide_env_values = true, global = true)]
    pub database_url: Option<String>,
    /// A .tar.gz with the embedded Postgres, beside its .sha256 [default: an installed one, or else a download]
    #[arg(long, value_name = "URL", env = "TFTRIAGE_POSTGRES_ARCHIVE")]
    postgres_archive: Option<String>,
    /// The address at which users reach the service, if it is behind a proxy
    #[arg(long, value_name = "URL", env = "TFTRIAGE_PUBLIC_URL", value_parser = parse_base_url)]
    pub public_url: Option<String>,
    /// For how many days uploaded originals are kept sealed; 0 to keep none
    #[arg(long, value_name = "DAYS", env = "TFTRIAGE_RETENTION_DAYS", default_value_t = 30)]
    retention_days: u16,
    /// s3://BUCKET/PREFIX for the sealed uploads, with the usual AWS_ variables [default: the data folder]
    #[arg(long, value_name = "URL", env = "TFTRIAGE_BLOB_URL")]
    pub blob_url: Option<reqwest::Url>,
    /// Refuse reports once the database and the uploads take this many MiB; 0 for no limit
    #[arg(long, value_name = "MIB", env = "TFTRIAGE_QUOTA_MIB", default_value_t = 10_240)]
    quota_mib: u32,
    /// Refuse large reports while this many are waiting
    #[arg(long, value_name = "N", env = "TFTRIAGE_MAX_QUEUE", default_value_t = 1000)]
    max_queue: u32,
    #[command(flatten)]
    pub patterns: Patterns,
}

impl StorageArgs {
    /// Reads the settings that can be wrong, and makes nothing.
    pub fn check(&self) -> anyhow::Result<()> {
        self.patterns.rules()?;
        self.data_dir.keys.as_deref().map(KeyFolder::from_bundle).transpose()?;
        self.blob_url.as_ref().map(Blobs::in_bucket).transpose().map(drop)
    }

    pub fn blobs(&self) -> anyhow::Result<Blobs> {
        self.blob_url
            .as_ref()
            .map_or_else(|| Blobs::in_folder(&self.data_dir.path.join("blobs")), Blobs::in_bucket)
    }

    /// Builds the service on a database, and checks that the keys belong to it.
    pub async fn service(&self, database: Database) -> anyhow::Result<Arc<Service>> {
        let retention = Duration::from_hours(24 * u64::from(self.retention_days));
        let quota_bytes = (self.quota_mib > 0).then(|| i64::from(self.quota_mib) << 20);
        let capacity = Capacity::new(self.max_queue.into(), quota_bytes, self.data_dir.path.clone());
        let service = Service::new(
            database,
            self.blobs()?,
            Mirrors::in_folder(self.data_dir.path.join("sources")),
            self.data_dir.keys()?,
            self.patterns.rules()?,
            retention,
            capacity,
        );
        service.check_keys().await?;
        Ok(Arc::new(service))
    }

    /// Connects and migrates. The embedded Postgres, if there is one, stops when it is dropped.
    pub async fn database(&self, if_running: IfRunning) -> anyhow::Result<(Database, Option<Embedded>)> {
        let (database, embedded) = self.connect(if_running).await?;
        database.migrate().await?;
        Ok((database, embedded))
    }

    /// Connects to the given Postgres, or else to the embedded one.
    pub async fn connect(&self, if_running: IfRunning) -> anyhow::Result<(Database, Option<Embedded>)> {
        if let Some(url) = self.database_url.as_deref().filter(|url| !url.is_empty()) {
            let options: ConnectOptions = url
                .parse()
                .ok()
                .context("DATABASE_URL is not of the form postgres://USER:PASSWORD@HOST/DATABASE")?;
            return Ok((Database::connect(options).await?, None));
        }
        if if_running == IfRunning::Join {
            self.data_dir.require()?;
        }
        let embedded =
            Embedded::start(&self.data_dir.path, if_running, self.postgres_archive.as_deref()).await?;
        Ok((Database::connect(embedded.options()).await?, Some(embedded)))
    }
}
