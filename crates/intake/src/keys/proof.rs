//! Proves that the service can decrypt what reporters will encrypt to a key.
//!
//! A key file may parse and still be of no use, and a report that is encrypted to it would be lost.

use std::io::Read;

use age::secrecy::ExposeSecret;
use anyhow::{Context, bail, ensure};
use pgp::composed::{MessageBuilder, SignedPublicKey};
use pgp::crypto::sym::SymmetricKeyAlgorithm;
use pgp::packet::{Signature, SignatureType};
use pgp::types::{EncryptionKey, KeyDetails, PublicParams, Timestamp};

use super::keyring::parse_recipient;
use crate::encryption::decrypt;
use crate::unpack::format::Scheme;
use crate::{Keyring, Spool};

const MESSAGE: &[u8] = b"a test of the key";
const USABLE_KEYS: &str = "use a key that encrypts with RSA, Curve25519 or a NIST curve";

/// Encrypts to each key and decrypts again, with the key as it will be read from its file.
pub fn prove(keyring: &Keyring) -> anyhow::Result<()> {
    for (_, file) in keyring.files()? {
        let mut stored = Keyring::default();
        stored.add(file.expose_secret().as_bytes(), None)?;
        for key in &stored.age {
            prove_age(&key.recipient, &stored).context("it fails a test of encrypting and decrypting")?;
        }
        for key in &stored.pgp {
            prove_pgp(&key.to_public_key(), &stored)?;
        }
    }
    Ok(())
}

fn prove_age(recipient: &str, keyring: &Keyring) -> anyhow::Result<()> {
    let recipient = parse_recipient(recipient).context("it has no recipient")?;
    let mut writer = age::Encryptor::with_recipients(std::iter::once(&*recipient))?.wrap_output(Vec::new())?;
    std::io::Write::write_all(&mut writer, MESSAGE)?;
    expect_message(Scheme::Age, &writer.finish()?, keyring)
}

/// Proves every part of the key that a sender may choose.
fn prove_pgp(key: &SignedPublicKey, keyring: &Keyring) -> anyhow::Result<()> {
    ensure!(key.details.revocation_signatures.is_empty(), "it is revoked, so gpg will not encrypt to it");
    let user_signatures = key.details.users.iter().flat_map(|user| &user.signatures);
    let own_signatures = user_signatures.chain(&key.details.direct_signatures).filter(|signature| {
        signature.issuer_key_id().contains(&&key.legacy_key_id())
            || signature.issuer_fingerprint().contains(&&key.fingerprint())
    });
    let mut proven = 0;
    if let Some(binding) = newest_binding(own_signatures) {
        ensure!(!has_expired(key, binding), "it has expired, so gpg will not encrypt to it");
        if is_for_encryption(key, binding) {
            prove_pgp_part(key, keyring)?;
            proven += 1;
        }
    }
    for subkey in &key.public_subkeys {
        let is_revoked = subkey
            .signatures
            .iter()
            .any(|signature| signature.typ() == Some(SignatureType::SubkeyRevocation));
        let is_offered = newest_binding(&subkey.signatures)
            .is_some_and(|binding| is_for_encryption(subkey, binding) && !has_expired(subkey, binding));
        if is_offered && !is_revoked {
            prove_pgp_part(subkey, keyring)?;
            proven += 1;
        }
    }
    if proven == 0 {
        bail!(
            "it has no part that can encrypt: it only signs, or its subkey has expired, is revoked or is of \
             an unsupported type such as Kyber; {USABLE_KEYS}"
        );
    }
    Ok(())
}

fn prove_pgp_part(part: &impl EncryptionKey, keyring: &Keyring) -> anyhow::Result<()> {
    let round_trip = || {
        let mut random = rand::thread_rng();
        let mut builder =
            MessageBuilder::from_bytes("", MESSAGE).seipd_v1(&mut random, SymmetricKeyAlgorithm::AES256);
        builder.encrypt_to_key(&mut random, part)?;
        expect_message(Scheme::Pgp, &builder.to_vec(&mut random)?, keyring)
    };
    // The library's own error may quote the key.
    round_trip().ok().with_context(|| {
        format!(
            "what is encrypted to its {} key cannot be decrypted here; {USABLE_KEYS}",
            algorithm_name(part)
        )
    })
}

fn expect_message(scheme: Scheme, mut ciphertext: &[u8], keyring: &Keyring) -> anyhow::Result<()> {
    let mut plain = Vec::new();
    decrypt::decrypt(scheme, &Spool::from_reader(&mut ciphertext)?, keyring)?.read_to_end(&mut plain)?;
    ensure!(plain == MESSAGE, "it decrypts to another text");
    Ok(())
}

/// Returns the signature that says what a key is for and how long it lasts.
fn newest_binding<'s>(signatures: impl IntoIterator<Item = &'s Signature>) -> Option<&'s Signature> {
    let bindings = signatures.into_iter().filter(|signature| {
        !matches!(signature.typ(), Some(SignatureType::CertRevocation | SignatureType::SubkeyRevocation))
    });
    bindings.max_by_key(|signature| signature.created())
}

fn is_for_encryption(key: &impl KeyDetails, binding: &Signature) -> bool {
    let flags = binding.key_flags();
    // A key from before there were flags may be used for all that its algorithm can do.
    let has_no_flags = flags == pgp::packet::KeyFlags::default();
    flags.encrypt_comms() || flags.encrypt_storage() || has_no_flags && key.algorithm().can_encrypt()
}

fn has_expired(key: &impl KeyDetails, binding: &Signature) -> bool {
    let lifetime = binding.key_expiration_time().and_then(|duration| duration.as_secs());
    lifetime.is_some_and(|seconds| {
        key.created_at().as_secs().saturating_add(seconds) <= Timestamp::now().as_secs()
    })
}

fn algorithm_name(key: &impl KeyDetails) -> String {
    match key.public_params() {
        PublicParams::ECDH(parameters) => parameters.curve().name().to_owned(),
        _ => format!("{:?}", key.algorithm()),
    }
}
