//! Bytes in, text out: decryption, unpacking and the limits on both.

mod armor;
mod blank_lines;
mod compression;
mod decrypt;
mod envelope;
mod error;
mod format;
mod key_proof;
mod keyring;
mod keys;
mod limits;
mod long_plan;
mod readable;
mod sealing;
mod spool;
mod text;
mod unpack;

pub use envelope::{Envelope, Header, ReceiptHash, ReceiptKey, encrypting};
pub use error::IntakeError;
pub use keyring::Keyring;
pub use keys::{KeyFolder, Keys};
pub use limits::{Budget, MAX_FILES, MAX_UNPACKED_BYTES};
pub use sealing::SealingKey;
pub use spool::{Source, Spool, SpoolWriter};
pub use text::decode;
pub use unpack::{Notice, Part, Sink, plain_text, unpack};
