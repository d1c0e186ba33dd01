//! The data folder, and the keys in it.

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::Context;
use tftriage_intake::KeyFolder;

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
    pub(super) keys: Option<String>,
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
