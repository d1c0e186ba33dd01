//! A layer of encryption, and the header with which its author proves to be that.

use std::io::{self, BufRead, Read, Write};

use base64::Engine;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tftriage_engine::redact::CustomRules;

use crate::IntakeError;

const MARK: &[u8] = b"tftriage-receipt ";
const MAX_HEADER_BYTES: u64 = 64 << 10;

/// The secret in a receipt link.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ReceiptKey(String);

impl ReceiptKey {
    pub fn random() -> Self {
        Self(base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(rand::random::<[u8; 24]>()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn hash(&self) -> ReceiptHash {
        ReceiptHash(Sha256::digest(&self.0).into())
    }
}

impl From<&str> for ReceiptKey {
    fn from(key: &str) -> Self {
        Self(key.to_owned())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReceiptHash(pub [u8; 32]);

impl std::str::FromStr for ReceiptHash {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

/// The first line of the plaintext. Whoever only has the ciphertext can neither read nor change it.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub key: ReceiptKey,
    #[serde(default)]
    pub name: Option<String>,
    /// Words to hide. They are safe to apply here, since they come from the text's own author.
    #[serde(default)]
    pub hide: Vec<String>,
}

/// The innermost layer of encryption around a part. What an outer layer proves does not reach in.
pub struct Envelope {
    /// The ciphertext's number, counted from 0 within one source.
    pub index: usize,
    pub header: Option<Header>,
}

/// Takes the header off the plaintext, if there is one.
pub(crate) fn read_header<'r>(
    mut plain: impl BufRead + 'r,
) -> Result<(Option<Header>, impl Read + 'r), IntakeError> {
    let mut start = Vec::new();
    plain.by_ref().take(MARK.len() as u64).read_to_end(&mut start).map_err(|_| IntakeError::Damaged)?;
    let mut header = None;
    if start == MARK {
        start.clear();
        let mut line = Vec::new();
        plain
            .by_ref()
            .take(MAX_HEADER_BYTES)
            .read_until(b'\n', &mut line)
            .map_err(|_| IntakeError::Damaged)?;
        // To go on without it would publish the words that its author meant to hide.
        let is_usable = |header: &Header| CustomRules::default().with_words(&header.hide).is_ok();
        header = Some(serde_json::from_slice(&line).ok().filter(is_usable).ok_or(IntakeError::BadReceipt)?);
    }
    Ok((header, io::Cursor::new(start).chain(plain)))
}

/// Starts a ciphertext for the service with this age recipient.
pub fn encrypting<W: Write>(
    recipient: &str,
    header: &Header,
    output: W,
) -> io::Result<age::stream::StreamWriter<W>> {
    let recipient = crate::keys::keyring::parse_recipient(recipient)
        .ok_or_else(|| io::Error::other("the server's key is no age recipient"))?;
    let encryptor =
        age::Encryptor::with_recipients(std::iter::once(&*recipient)).map_err(io::Error::other)?;
    let mut writer = encryptor.wrap_output(output)?;
    writer.write_all(&[MARK, &serde_json::to_vec(header)?, b"\n"].concat())?;
    Ok(writer)
}
