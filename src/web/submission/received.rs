//! A submission as far as it has been read, and the limits on its fields.

use tftriage_intake::{IntakeError, MAX_FILES, ReceiptHash};

use crate::service::ServiceError;
use crate::service::reports::submission::{Attachment, Submission};
use crate::web::Problem;

pub(super) const MAX_SHORT_FIELD_BYTES: usize = 32 << 10;

/// A submission, filled in as far as the request could be read.
#[derive(Default)]
pub struct Received {
    pub submission: Submission,
    /// The hash of the receipt's key, if the client made that itself.
    pub receipt_hash: Option<ReceiptHash>,
    /// The start of the paste, for showing it again beside an error.
    pub typed_text: Vec<u8>,
    pub(super) bytes: u64,
}

impl Received {
    pub(super) fn attach(&mut self, attachment: Attachment) -> Result<(), Problem> {
        self.submission.attach(attachment)?;
        if self.submission.attachments.len() > MAX_FILES {
            return Err(ServiceError::from(IntakeError::TooManyFiles).into());
        }
        Ok(())
    }

    pub(super) fn add_words_to_hide(&mut self, words: &str) -> Result<(), Problem> {
        if self.submission.hide.len() > MAX_FILES {
            return Err(Problem::invalid("There are more than 100 words to hide."));
        }
        let words = words.split([',', '\n']).map(str::trim).filter(|word| !word.is_empty());
        self.submission.hide.extend(words.map(str::to_owned));
        Ok(())
    }

    pub(super) fn set_receipt_hash(&mut self, hash: &str) -> Result<(), Problem> {
        let hash =
            hash.parse().map_err(|_| Problem::invalid("`receipt_hash` must be a SHA-256 in hexadecimal."))?;
        self.receipt_hash = Some(hash);
        Ok(())
    }
}

pub(super) fn too_long() -> Problem {
    Problem::invalid("The title or the list of words is longer than 32 KiB. Put the error in the text.")
}
