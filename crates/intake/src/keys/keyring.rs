//! Private keys, as they are read from key files and made anew.

use std::io::Read;

use age::secrecy::{ExposeSecret, SecretString};
use anyhow::{Context, bail, ensure};
use pgp::composed::{
    ArmorOptions, Deserializable, EncryptionCaps, KeyType, SecretKeyParamsBuilder, SignedSecretKey,
    SubkeyParamsBuilder,
};
use pgp::crypto::ecc_curve::ECCCurve;
use pgp::crypto::hash::HashAlgorithm;
use pgp::crypto::sym::SymmetricKeyAlgorithm;
use pgp::types::{CompressionAlgorithm, Password};

const PASSPHRASE_HINT: &str = "the key has a passphrase: put the right one in TFTRIAGE_KEY_PASSPHRASE";

pub struct AgeKey {
    pub(crate) identity: Box<dyn age::Identity + Send + Sync>,
    pub(crate) secret: SecretString,
    pub recipient: String,
}

/// The private keys that decrypt reports, the oldest first.
#[derive(Default)]
pub struct Keyring {
    pub(crate) age: Vec<AgeKey>,
    pub(crate) pgp: Vec<SignedSecretKey>,
}

impl Keyring {
    pub fn is_empty(&self) -> bool {
        self.age.is_empty() && self.pgp.is_empty()
    }

    /// Adds the keys of an age identity file or a PGP secret key, either of which may have a passphrase.
    pub fn add(&mut self, file: &[u8], passphrase: Option<&str>) -> anyhow::Result<()> {
        if file.starts_with(b"age-encryption.org/") || file.starts_with(b"-----BEGIN AGE") {
            let identity = age::scrypt::Identity::new(passphrase.context(PASSPHRASE_HINT)?.into());
            let plain = age::decrypt(&identity, file).ok().context(PASSPHRASE_HINT)?;
            return self.add(&plain, None);
        }
        let mut text = String::new();
        let is_text = encoding_rs_io::DecodeReaderBytes::new(file).read_to_string(&mut text).is_ok();
        let age_keys: Vec<_> =
            text.lines().map(str::trim).filter(|line| line.starts_with("AGE-SECRET-KEY-")).collect();
        if !age_keys.is_empty() {
            return age_keys
                .into_iter()
                .try_for_each(|line| parse_age_key(line).map(|key| self.age.push(key)));
        }
        let Ok((mut key, _)) =
            SignedSecretKey::from_reader_single(if is_text { text.trim_start().as_bytes() } else { file })
        else {
            bail!(
                "it is neither an age identity (AGE-SECRET-KEY-…) nor a PGP secret key (from gpg --export-secret-keys)"
            );
        };
        let password = Password::from(passphrase.unwrap_or_default());
        // A primary key that is kept offline has no secret to unlock, and decrypts nothing.
        let primary = key.primary_key.remove_password(&password);
        ensure!(primary.is_ok() || !key.secret_subkeys.is_empty(), PASSPHRASE_HINT);
        for subkey in &mut key.secret_subkeys {
            subkey.key.remove_password(&password).ok().context(PASSPHRASE_HINT)?;
        }
        self.pgp.push(key);
        Ok(())
    }

    /// Returns each key as the extension and the content of its file.
    pub(crate) fn files(&self) -> anyhow::Result<Vec<(&'static str, SecretString)>> {
        let age = self.age.iter().map(|key| Ok(("age", format!("{}\n", key.secret.expose_secret()).into())));
        let pgp =
            self.pgp.iter().map(|key| Ok(("pgp", key.to_armored_string(ArmorOptions::default())?.into())));
        age.chain(pgp).collect()
    }

    pub(crate) fn generate() -> anyhow::Result<Self> {
        Ok(Self {
            age: vec![parse_age_key(new_age_identity().to_string().expose_secret())?],
            pgp: vec![new_pgp_key()?],
        })
    }
}

fn parse_age_key(line: &str) -> anyhow::Result<AgeKey> {
    let key = |recipient: String, identity: Box<dyn age::Identity + Send + Sync>| AgeKey {
        identity,
        secret: line.into(),
        recipient,
    };
    if let Ok(identity) = line.parse::<age::x25519::Identity>() {
        return Ok(key(identity.to_public().to_string(), Box::new(identity)));
    }
    let identity: age::pq::Identity = line.parse().ok().context("the age identity is damaged")?;
    Ok(key(identity.to_public().to_string(), Box::new(identity)))
}

#[expect(deprecated, reason = "the service's own key may be of this type")]
pub(crate) fn parse_recipient(line: &str) -> Option<Box<dyn age::Recipient>> {
    match line.parse::<age::x25519::Recipient>() {
        Ok(recipient) => Some(Box::new(recipient)),
        Err(_) => Some(Box::new(line.parse::<age::pq::Recipient>().ok()?)),
    }
}

#[expect(deprecated, reason = "the age that distributions ship cannot encrypt to a post-quantum key")]
pub(crate) fn new_age_identity() -> age::x25519::Identity {
    age::x25519::Identity::generate()
}

/// Makes a PGP key. GnuPG 2.2 accepts only these key types, and falls back to 3DES without the preferences.
fn new_pgp_key() -> anyhow::Result<SignedSecretKey> {
    let subkey = SubkeyParamsBuilder::default()
        .key_type(KeyType::ECDH(ECCCurve::Curve25519Legacy))
        .can_encrypt(EncryptionCaps::All)
        .build()?;
    let parameters = SecretKeyParamsBuilder::default()
        .key_type(KeyType::Ed25519Legacy)
        .can_certify(true)
        .primary_user_id("tftriage".into())
        .preferred_symmetric_algorithms(
            [SymmetricKeyAlgorithm::AES256, SymmetricKeyAlgorithm::AES128][..].into(),
        )
        .preferred_hash_algorithms([HashAlgorithm::Sha256][..].into())
        .preferred_compression_algorithms([CompressionAlgorithm::ZLIB, CompressionAlgorithm::ZIP][..].into())
        .subkeys(vec![subkey])
        .build()?;
    Ok(parameters.generate(rand::thread_rng())?)
}
