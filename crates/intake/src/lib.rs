//! Bytes in, text out: decryption, unpacking and the limits on both.

pub mod encryption;
mod error;
pub mod keys;
mod limits;
pub mod offline;
pub mod pipeline;
mod spool;
mod unpack;

pub use encryption::envelope::{Envelope, Header, ReceiptHash, ReceiptKey, encrypting};
pub use error::IntakeError;
pub use keys::folder::{KeyFolder, Keys};
pub use keys::keyring::Keyring;
pub use keys::sealing::SealingKey;
pub use limits::{Budget, MAX_FILES, MAX_UNPACKED_BYTES};
pub use spool::{Source, Spool, SpoolWriter};
pub use unpack::text::decode;
pub use unpack::{Notice, Part, Sink, plain_text, unpack};
