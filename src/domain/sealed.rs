//! A value that is encrypted with the storage key.

use std::io;

use tftriage_intake::SealingKey;

/// Bytes that only the storage key opens. The store takes secrets in no other form.
#[derive(Clone)]
pub struct Sealed(Vec<u8>);

impl Sealed {
    /// Encrypts a value.
    pub fn seal(plain: &[u8], key: &SealingKey) -> io::Result<Self> {
        key.seal(plain).map(Self)
    }

    /// Decrypts the value.
    pub fn open(&self, key: &SealingKey) -> io::Result<Vec<u8>> {
        key.unseal(&self.0)
    }

    /// Wraps a ciphertext that was read from the database.
    pub fn from_stored(ciphertext: Vec<u8>) -> Self {
        Self(ciphertext)
    }

    /// Returns the ciphertext.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}
