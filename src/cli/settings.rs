//! Where the service keeps its data, for `serve` and for the commands that administer it.

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tftriage_intake::KeyFolder;

use super::input::Patterns;
use crate::domain::access::Role;
use crate::forge::Forge;
use crate::forge::oauth::{Members, OAuth};
use crate::service::{Capacity, Service};
use crate::store::embedded::{Embedded, IfRunning};
use crate::store::{Blobs, ConnectOptions, Database};

#[derive(clap::Args)]
pub struct DataDir {
    /// The folder for keys, uploads and the embedded database
    #[arg(
        long = "data-dir",
        value_name = "DIR",
        env = "TFTRIAGE_DATA_DIR",
        default_value = "tftriage-data",
        global = true
    )]
    pub path: PathBuf,
    /// What `tftriage keys export` prints, in place of the keys in the data folder
    #[arg(long, value_name = "KEYS", env = "TFTRIAGE_KEYS", hide_env_values = true, global = true)]
    keys: Option<String>,
}

impl DataDir {
    pub fn create(&self) -> anyhow::Result<()> {
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.path)
            .with_context(|| format!("cannot create {}", self.path.display()))
    }

    /// Fails unless this is a data folder, so that a command in the wrong place starts no new installation.
    pub fn require(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.path.join("keys").is_dir() || self.keys.is_some(),
            "{} is no tftriage data folder; give the server's --data-dir",
            self.path.display()
        );
        Ok(())
    }

    pub fn keys(&self) -> anyhow::Result<KeyFolder> {
        self.keys.as_deref().map_or_else(|| KeyFolder::open(&self.path.join("keys")), KeyFolder::from_bundle)
    }

    /// Installs the keys of a backup. Those that were there are moved aside, never deleted.
    pub fn replace_keys(&self, bundle: &str) -> anyhow::Result<()> {
        let (keys, folder) = (KeyFolder::from_bundle(bundle)?, self.path.join("keys"));
        if folder.exists() {
            fs::rename(&folder, self.path.join(format!("keys-until-{}", chrono::Utc::now().timestamp())))?;
        }
        keys.copy_to(&folder)
    }
}

#[derive(clap::Args)]
pub struct StorageArgs {
    #[command(flatten)]
    pub data_dir: DataDir,
    /// The Postgres to use [default: an embedded one in the data folder]
    #[arg(long, value_name = "URL", env = "DATABASE_URL", hide_env_values = true, global = true)]
    pub database_url: Option<String>,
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
        let embedded = Embedded::start(&self.data_dir.path, if_running).await?;
        Ok((Database::connect(embedded.options()).await?, Some(embedded)))
    }
}

#[derive(clap::Args)]
pub struct ForgeSettings {
    /// The API of GitHub, GitHub Enterprise (https://HOST/api/v3), Gitea or Forgejo (https://HOST/api/v1)
    #[arg(
        long,
        value_name = "URL",
        env = "TFTRIAGE_GITHUB_API_URL",
        default_value = "https://api.github.com"
    )]
    github_api_url: reqwest::Url,
    /// A token for that API, for running without a GitHub App
    #[arg(long, value_name = "TOKEN", env = "TFTRIAGE_GITHUB_TOKEN", hide_env_values = true)]
    github_token: Option<String>,
}

impl ForgeSettings {
    pub fn client(&self) -> anyhow::Result<Forge> {
        Forge::new(&self.github_api_url, self.github_token.clone())
    }
}

#[derive(clap::Args)]
pub struct SignIn {
    /// The client id of a GitHub OAuth app, whose callback is /sign-in/github/callback
    #[arg(long, value_name = "ID", env = "TFTRIAGE_OAUTH_CLIENT_ID", requires = "oauth_client_secret")]
    oauth_client_id: Option<String>,
    #[arg(
        long,
        value_name = "SECRET",
        env = "TFTRIAGE_OAUTH_CLIENT_SECRET",
        hide_env_values = true,
        help = "Its secret"
    )]
    oauth_client_secret: Option<String>,
    /// Who may sign in with GitHub: LOGIN, id:NUMBER, @ORGANISATION or @ORGANISATION/TEAM, with commas
    #[arg(long, value_name = "WHO", env = "TFTRIAGE_MAINTAINERS", value_delimiter = ',')]
    maintainers: Vec<Members>,
    /// The same, for admins
    #[arg(long, value_name = "WHO", env = "TFTRIAGE_ADMINS", value_delimiter = ',')]
    admins: Vec<Members>,
}

impl SignIn {
    pub fn oauth(&self) -> anyhow::Result<Option<OAuth>> {
        let Some((client_id, client_secret)) =
            self.oauth_client_id.clone().zip(self.oauth_client_secret.clone())
        else {
            return Ok(None);
        };
        let with_role = |all: Vec<Members>, role| all.into_iter().map(move |members| (members, role));
        let admitted: Vec<_> = with_role(self.admins.clone(), Role::Admin)
            .chain(with_role(self.maintainers.clone(), Role::Maintainer))
            .collect();
        anyhow::ensure!(
            !admitted.is_empty(),
            "nobody could sign in with GitHub; set TFTRIAGE_MAINTAINERS or TFTRIAGE_ADMINS"
        );
        Ok(Some(OAuth { client_id, client_secret, admitted }))
    }
}

pub fn parse_base_url(text: &str) -> Result<String, &'static str> {
    let url = reqwest::Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
    url.map(|url| url.origin().ascii_serialization())
        .ok_or("give a scheme and a host, without a path, such as https://triage.example.com")
}
