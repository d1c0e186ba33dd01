//! Takes the files of a report from bytes to redacted text: keys, decryption, unpacking and their limits.
//!
//! [`pipeline`] is the way that every file goes. It needs no database.

mod encryption;
mod error;
mod keys;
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
pub use limits::{MAX_FILES, MAX_UNPACKED_BYTES};
pub use spool::{Source, Spool, SpoolWriter};
pub use unpack::text::decode;
pub use unpack::{Notice, NoticeKind};
