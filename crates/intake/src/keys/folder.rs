//! The service's keys, a file each. The newest of a kind is published, and all of them decrypt.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use age::secrecy::{ExposeSecret, SecretString};
use anyhow::Context;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use pgp::composed::{ArmorOptions, SignedPublicKey};
use pgp::types::KeyDetails;

use super::keyring::new_age_identity;
use super::proof;
use crate::{Keyring, SealingKey};

const SEALING_FILE: &str = "storage.key";

pub struct Keys {
    pub keyring: Keyring,
    pub age_recipient: String,
    pub pgp_public_key: String,
    pub pgp_fingerprint: String,
}

impl Keys {
    /// Lists each key's kind and public name, the oldest first.
    pub fn list(&self) -> Vec<(&'static str, String)> {
        let age = self.keyring.age.iter().map(|key| ("age", key.recipient.clone()));
        age.chain(self.keyring.pgp.iter().map(|key| ("pgp", fingerprint(key)))).collect()
    }
}

pub struct KeyFolder {
    place: Place,
    pub sealing: SealingKey,
    /// The keys, with the files that they were read from, so that a running server sees a new key.
    loaded: Mutex<Option<(Vec<String>, Arc<Keys>)>>,
}

enum Place {
    Folder(PathBuf),
    /// Each file's name and content.
    Bundle(BTreeMap<String, String>),
}

impl Place {
    fn of_bundle(bundle: &str) -> anyhow::Result<Self> {
        let files = STANDARD.decode(bundle.trim()).ok().and_then(|json| serde_json::from_slice(&json).ok());
        Ok(Self::Bundle(files.context("the keys are not what `tftriage keys export` prints")?))
    }

    /// Lists the files of the keys that decrypt reports, the oldest first.
    fn names(&self) -> anyhow::Result<Vec<String>> {
        let mut names: Vec<_> = match self {
            Self::Folder(path) => fs::read_dir(path)?
                .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
                .collect::<std::io::Result<_>>()?,
            Self::Bundle(files) => files.keys().cloned().collect(),
        };
        names.retain(|name| number(name).is_some());
        names.sort_by_key(|name| number(name));
        Ok(names)
    }

    fn read(&self, name: &str) -> anyhow::Result<SecretString> {
        let content = match self {
            Self::Folder(path) => fs::read_to_string(path.join(name)).ok(),
            Self::Bundle(files) => files.get(name).cloned(),
        };
        content.map(SecretString::from).with_context(|| format!("cannot read the key {name}"))
    }
}

impl KeyFolder {
    /// Makes the keys that are not there yet.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(path)
            .with_context(|| format!("cannot create {}", path.display()))?;
        // Of the processes that start together, one makes the keys.
        let turn = fs::File::open(path)?;
        turn.lock()?;
        if !path.join(SEALING_FILE).exists() {
            write_new(&path.join(SEALING_FILE), &new_age_identity().to_string())?;
        }
        let folder = Self::at(Place::Folder(path.to_owned()))?;
        let present = folder.read(&folder.place.names()?)?;
        if present.age.is_empty() || present.pgp.is_empty() {
            let mut fresh = Keyring::generate()?;
            fresh.age.retain(|_| present.age.is_empty());
            fresh.pgp.retain(|_| present.pgp.is_empty());
            folder.add(&fresh)?;
        }
        Ok(folder)
    }

    /// Reads the keys that [`Self::export`] wrote.
    pub fn from_bundle(bundle: &str) -> anyhow::Result<Self> {
        let folder = Self::at(Place::of_bundle(bundle)?)?;
        folder.keys().map(|_| folder)
    }

    fn at(place: Place) -> anyhow::Result<Self> {
        let identity = place
            .read(SEALING_FILE)?
            .expose_secret()
            .trim()
            .parse()
            .ok()
            .context("the storage key is damaged")?;
        Ok(Self { place, sealing: SealingKey(Arc::new(identity)), loaded: Mutex::default() })
    }

    /// Returns all keys, on one line.
    pub fn export(&self) -> anyhow::Result<SecretString> {
        let files = self.all_files()?;
        let files: BTreeMap<_, _> =
            files.iter().map(|(name, content)| (name, content.expose_secret())).collect();
        Ok(STANDARD.encode(serde_json::to_vec(&files)?).into())
    }

    /// Copies the keys into a folder, which must not exist yet.
    pub fn copy_to(&self, path: &Path) -> anyhow::Result<()> {
        fs::DirBuilder::new().mode(0o700).create(path)?;
        self.all_files()?.iter().try_for_each(|(name, content)| write_new(&path.join(name), content))
    }

    fn all_files(&self) -> anyhow::Result<Vec<(String, SecretString)>> {
        let names = self.place.names()?.into_iter().chain([SEALING_FILE.to_owned()]);
        names.map(|name| self.place.read(&name).map(|content| (name, content))).collect()
    }

    pub fn keys(&self) -> anyhow::Result<Arc<Keys>> {
        let names = self.place.names()?;
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, keys)) = loaded.as_ref().filter(|(read_from, _)| *read_from == names) {
            return Ok(Arc::clone(keys));
        }
        let keyring = self.read(&names)?;
        let (age, pgp) =
            keyring.age.last().zip(keyring.pgp.last()).context("the key folder has lost its keys")?;
        let keys = Arc::new(Keys {
            age_recipient: age.recipient.clone(),
            pgp_public_key: SignedPublicKey::from(pgp.clone()).to_armored_string(ArmorOptions::default())?,
            pgp_fingerprint: fingerprint(pgp),
            keyring,
        });
        *loaded = Some((names, Arc::clone(&keys)));
        Ok(keys)
    }

    /// Publishes keys from elsewhere, once each has decrypted a message to its public half.
    pub fn import(&self, keyring: &Keyring) -> anyhow::Result<()> {
        proof::prove(keyring)?;
        self.add(keyring)
    }

    /// Makes these keys the published ones.
    fn add(&self, keyring: &Keyring) -> anyhow::Result<()> {
        let Place::Folder(path) = &self.place else {
            anyhow::bail!(
                "keys from TFTRIAGE_KEYS cannot be changed; change the folder that they were exported from"
            )
        };
        let last = self.place.names()?.iter().filter_map(|name| number(name)).max().unwrap_or(0);
        for ((extension, content), number) in keyring.files()?.into_iter().zip(last + 1..) {
            write_new(&path.join(format!("{number:04}.{extension}")), &content)?;
        }
        Ok(())
    }

    pub fn rotate(&self) -> anyhow::Result<()> {
        self.add(&Keyring::generate()?)
    }

    fn read(&self, names: &[String]) -> anyhow::Result<Keyring> {
        let mut keyring = Keyring::default();
        for name in names {
            keyring
                .add(self.place.read(name)?.expose_secret().as_bytes(), None)
                .with_context(|| format!("cannot use the key {name}"))?;
        }
        Ok(keyring)
    }
}

fn number(name: &str) -> Option<u32> {
    name.strip_suffix(".age").or(name.strip_suffix(".pgp"))?.parse().ok()
}

fn fingerprint(key: &pgp::composed::SignedSecretKey) -> String {
    key.fingerprint().to_string().to_uppercase()
}

/// Writes a key whole or not at all, readable by its owner alone, and never over another key.
fn write_new(path: &Path, content: &SecretString) -> anyhow::Result<()> {
    let folder = path.parent().context("a key file has a folder")?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content.expose_secret().as_bytes())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    Ok(fs::File::open(folder)?.sync_all()?)
}
