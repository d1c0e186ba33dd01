//! age and PGP. A ciphertext is read to its end and authenticated before any of it is released.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use age::armor::ArmoredReader;
use pgp::composed::{DecryptionOptions, Esk, Message, TheRing};
use pgp::types::{Password, Seipdv1ReadMode};

use crate::unpack::format::{Format, SNIFFED_BYTES, Scheme, sniff};
use crate::{IntakeError, Keyring, Source, Spool};

/// age takes quadratic time over a header.
const MAX_AGE_HEADER_BYTES: u64 = 64 << 10;
/// A signature may lie between two layers of compression.
const MAX_PGP_COMPRESSIONS: usize = 2;

pub fn decrypt<'s>(
    scheme: Scheme,
    ciphertext: &'s Spool,
    keyring: &Keyring,
) -> Result<Box<dyn Read + 's>, IntakeError> {
    // Only the outermost packet is looked at, so this tells nothing about a ciphertext's content.
    let mut head = Vec::new();
    ciphertext.open()?.take(SNIFFED_BYTES).read_to_end(&mut head)?;
    if sniff(&head) == Format::SignedPgp {
        return Err(IntakeError::OnlySigned);
    }
    if keyring.is_empty() {
        return Err(IntakeError::NoIdentity);
    }
    let authenticate = |mut plain: Box<dyn Read + '_>| {
        io::copy(&mut plain, &mut io::sink()).map_err(|_| IntakeError::Damaged)
    };
    match scheme {
        Scheme::Age => {
            authenticate(open_age(ciphertext, keyring)?)?;
            open_age(ciphertext, keyring)
        }
        Scheme::Pgp => {
            // Still compressed, so that this pass is bounded by the ciphertext's size.
            authenticate(Box::new(open_pgp(ciphertext, keyring)?))?;
            let mut message = open_pgp(ciphertext, keyring)?;
            for _ in 0..MAX_PGP_COMPRESSIONS {
                message = message.decompress().map_err(|_| IntakeError::Damaged)?;
            }
            match message.literal_data_header() {
                Ok(Some(_)) => Ok(Box::new(message)),
                _ => Err(IntakeError::Damaged),
            }
        }
    }
}

fn open_age<'s>(ciphertext: &'s Spool, keyring: &Keyring) -> Result<Box<dyn Read + 's>, IntakeError> {
    let mut start = Vec::new();
    let read = ArmoredReader::new(ciphertext.open()?).take(MAX_AGE_HEADER_BYTES).read_to_end(&mut start);
    if read.is_ok_and(|length| length as u64 == MAX_AGE_HEADER_BYTES)
        && memchr::memmem::find(&start, b"\n--- ").is_none()
    {
        return Err(IntakeError::LargeHeader);
    }
    let decryptor = age::Decryptor::new_buffered(ArmoredReader::new(ciphertext.open()?))
        .map_err(|_| IntakeError::Damaged)?;
    if decryptor.is_scrypt() {
        return Err(IntakeError::Passphrase);
    }
    match decryptor.decrypt(keyring.age.iter().map(|key| &*key.identity as &dyn age::Identity)) {
        Ok(plain) => Ok(Box::new(plain)),
        Err(age::DecryptError::NoMatchingKeys) => Err(IntakeError::WrongKey),
        Err(_) => Err(IntakeError::Damaged),
    }
}

fn open_pgp<'s>(ciphertext: &'s Spool, keyring: &Keyring) -> Result<Message<'s>, IntakeError> {
    let (message, _) =
        Message::from_reader(Opaque(BufReader::new(ciphertext.open()?))).map_err(|_| IntakeError::Damaged)?;
    let Message::Encrypted { esk: session_keys, .. } = &message else { return Err(IntakeError::Damaged) };
    if session_keys.len() > MAX_PGP_RECIPIENTS {
        return Err(IntakeError::WrongKey);
    }
    if session_keys.iter().all(|key| matches!(key, Esk::SymKeyEncryptedSessionKey(_))) {
        return Err(IntakeError::Passphrase);
    }
    let no_password = Password::empty();
    let ring = TheRing {
        secret_keys: keyring.pgp.iter().collect(),
        key_passwords: vec![&no_password],
        decrypt_options: DecryptionOptions::new()
            .enable_gnupg_aead()
            .set_seipdv1_read_mode(Seipdv1ReadMode::Streaming),
        ..TheRing::default()
    };
    match message.decrypt_the_ring(ring, true) {
        Ok((plain, _)) => Ok(plain),
        Err(pgp::errors::Error::MissingKey) => Err(IntakeError::WrongKey),
        Err(_) => Err(IntakeError::Damaged),
    }
}

/// Each hidden recipient costs a trial decryption.
const MAX_PGP_RECIPIENTS: usize = 500;

/// The PGP library wants a reader that it can print.
struct Opaque<R>(R);

impl<R> fmt::Debug for Opaque<R> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("ciphertext")
    }
}

impl<R: Read> Read for Opaque<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R: BufRead> BufRead for Opaque<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.0.consume(amount);
    }
}
