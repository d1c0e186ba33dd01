//! Encryption at rest, for what must wait or be read twice.

use std::io::{self, Read, Write};
use std::sync::Arc;

use age::secrecy::ExposeSecret;
use age::stream::{StreamReader, StreamWriter};
use age::x25519::Identity;
use aws_lc_rs::hmac;

/// The key for data at rest. Its public half is never published, so nothing sealed with it can be submitted
/// as a report.
#[derive(Clone)]
pub struct SealingKey(pub(crate) Arc<Identity>);

impl SealingKey {
    /// A key that lives in memory alone.
    pub fn ephemeral() -> Self {
        Self(Arc::new(super::keyring::new_age_identity()))
    }

    pub fn seal(&self, plain: &[u8]) -> io::Result<Vec<u8>> {
        age::encrypt(&self.0.to_public(), plain).map_err(io::Error::other)
    }

    pub fn unseal(&self, sealed: &[u8]) -> io::Result<Vec<u8>> {
        age::decrypt(&*self.0, sealed).map_err(io::Error::other)
    }

    /// Tells whether a text has changed. Without the key, it cannot confirm a guess at the text.
    pub fn keyed_hash(&self, text: &[u8]) -> String {
        let key = hmac::Key::new(hmac::HMAC_SHA256, self.0.to_string().expose_secret().as_bytes());
        hex::encode(&hmac::sign(&key, text).as_ref()[..16])
    }

    pub(crate) fn writer<W: Write>(&self, output: W) -> io::Result<StreamWriter<W>> {
        let recipient = self.0.to_public();
        let recipients = std::iter::once(&recipient as &dyn age::Recipient);
        age::Encryptor::with_recipients(recipients).map_err(io::Error::other)?.wrap_output(output)
    }

    pub(crate) fn reader<R: Read>(&self, input: R) -> io::Result<StreamReader<R>> {
        let identities = std::iter::once(&*self.0 as &dyn age::Identity);
        age::Decryptor::new(input)
            .and_then(|decryptor| decryptor.decrypt(identities))
            .map_err(io::Error::other)
    }
}
