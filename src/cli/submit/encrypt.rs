//! Makes a ciphertext of a redacted part, with the receipt's key inside.

use std::fs::File;
use std::io::{self, Seek};

use tftriage_engine::redact::Redacted;
use tftriage_intake::pipeline::RedactedPart;
use tftriage_intake::{Header, ReceiptKey, encrypting};

/// Returns a temporary file that holds the ciphertext, and its length.
pub fn encrypt_part(part: RedactedPart<'_>, recipient: &str, key: &ReceiptKey) -> io::Result<(File, u64)> {
    let header =
        Header { key: key.clone(), name: part.name.as_ref().map(Redacted::to_string), hide: Vec::new() };
    let encrypted = encrypting(recipient, &header, tempfile::tempfile()?)?;
    let mut compressed = zstd::Encoder::new(encrypted, zstd::DEFAULT_COMPRESSION_LEVEL)?;
    part.write_to(&mut compressed)?;
    let mut file = compressed.finish()?.finish()?;
    let length = file.stream_position()?;
    file.rewind()?;
    Ok((file, length))
}
