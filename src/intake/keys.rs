//! The service's keys, a file each. The newest of a kind is published, and all of them decrypt.

use std::fs;
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use age::secrecy::{ExposeSecret, SecretString};
use anyhow::Context;
use pgp::composed::{ArmorOptions, SignedPublicKey};
use pgp::types::KeyDetails;

use super::keyring::new_age_identity;
use super::{Keyring, SealingKey};

const SEALING_FILE: &str = "storage.key";

pub struct Keys {
    pub keyring: Keyring,
    pub age_recipient: String,
    pub pgp_public_key: String,
    pub pgp_fingerprint: String,
}

impl Keys {
    /// Each key's kind and public name, the oldest first.
    pub fn list(&self) -> Vec<(&'static str, String)> {
        let age = self.keyring.age.iter().map(|key| ("age", key.recipient.clone()));
        age.chain(self.keyring.pgp.iter().map(|key| ("pgp", fingerprint(key)))).collect()
    }
}

pub struct KeyFolder {
    path: PathBuf,
    pub sealing: SealingKey,
    /// With the files that they were read from, so that a running server sees a new key.
    loaded: Mutex<Option<(Vec<PathBuf>, Arc<Keys>)>>,
}

impl KeyFolder {
    /// Makes the keys that are not there yet.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(path)
            .with_context(|| format!("cannot create {}", path.display()))?;
        let sealing_path = path.join(SEALING_FILE);
        if !sealing_path.exists() {
            write_new(&sealing_path, &new_age_identity().to_string())?;
        }
        let secret = SecretString::from(fs::read_to_string(&sealing_path)?);
        let identity = secret
            .expose_secret()
            .trim()
            .parse()
            .ok()
            .with_context(|| format!("{} is damaged", sealing_path.display()))?;
        let folder =
            Self { path: path.to_owned(), sealing: SealingKey(Arc::new(identity)), loaded: Mutex::default() };

        let present = folder.read(&folder.files()?)?;
        if present.age.is_empty() || present.pgp.is_empty() {
            let mut fresh = Keyring::generate()?;
            fresh.age.retain(|_| present.age.is_empty());
            fresh.pgp.retain(|_| present.pgp.is_empty());
            folder.add(&fresh)?;
        }
        Ok(folder)
    }

    pub fn keys(&self) -> anyhow::Result<Arc<Keys>> {
        let files = self.files()?;
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, keys)) = loaded.as_ref().filter(|(read_from, _)| *read_from == files) {
            return Ok(Arc::clone(keys));
        }
        let keyring = self.read(&files)?;
        let (age, pgp) =
            keyring.age.last().zip(keyring.pgp.last()).context("the key folder has lost its keys")?;
        let keys = Arc::new(Keys {
            age_recipient: age.recipient.clone(),
            pgp_public_key: SignedPublicKey::from(pgp.clone()).to_armored_string(ArmorOptions::default())?,
            pgp_fingerprint: fingerprint(pgp),
            keyring,
        });
        *loaded = Some((files, Arc::clone(&keys)));
        Ok(keys)
    }

    /// Makes these keys the published ones.
    pub fn add(&self, keyring: &Keyring) -> anyhow::Result<()> {
        let last = self.files()?.iter().filter_map(|path| number(path)).max().unwrap_or(0);
        for ((extension, content), number) in keyring.files()?.into_iter().zip(last + 1..) {
            write_new(&self.path.join(format!("{number:04}.{extension}")), &content)?;
        }
        Ok(())
    }

    pub fn rotate(&self) -> anyhow::Result<()> {
        self.add(&Keyring::generate()?)
    }

    fn files(&self) -> anyhow::Result<Vec<PathBuf>> {
        let mut files =
            fs::read_dir(&self.path)?.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
        files.retain(|path| number(path).is_some());
        files.sort_by_key(|path| number(path));
        Ok(files)
    }

    fn read(&self, files: &[PathBuf]) -> anyhow::Result<Keyring> {
        let mut keyring = Keyring::default();
        for path in files {
            keyring.add(&fs::read(path)?, None).with_context(|| format!("cannot use {}", path.display()))?;
        }
        Ok(keyring)
    }
}

fn number(path: &Path) -> Option<u32> {
    path.file_stem()?.to_str()?.parse().ok()
}

fn fingerprint(key: &pgp::composed::SignedSecretKey) -> String {
    key.fingerprint().to_string().to_uppercase()
}

/// Whole or not at all, readable by its owner alone, and never over another key.
fn write_new(path: &Path, content: &SecretString) -> anyhow::Result<()> {
    let folder = path.parent().context("a key file has a folder")?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content.expose_secret().as_bytes())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    Ok(fs::File::open(folder)?.sync_all()?)
}
