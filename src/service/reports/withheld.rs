//! What a report keeps sealed and shows nobody: what is to be hidden, and a title that is not clean yet.

use std::io;

use serde::{Deserialize, Serialize};
use tftriage_engine::redact::SecretMemory;
use tftriage_intake::SealingKey;

use crate::domain::Sealed;
use crate::store::reports::Report;

/// The content of a report's `sealed_words`.
#[derive(Default, Serialize, Deserialize)]
pub struct Withheld {
    /// The title as it was sent. Until the parts have been read, nobody knows which of its words are secrets.
    pub title: Option<String>,
    pub memory: SecretMemory,
}

impl Withheld {
    /// Opens what a report keeps sealed.
    pub fn from_report(report: &Report, key: &SealingKey) -> io::Result<Self> {
        let mut withheld = Self::default();
        if let Some(sealed) = &report.sealed_words {
            let json = sealed.open(key)?;
            // Format 1 stored the words to hide alone, as an upload still does.
            if json.starts_with(b"[") {
                withheld.add_words(sealed, key)?;
            } else {
                withheld = serde_json::from_slice(&json)?;
            }
        }
        Ok(Self { title: withheld.title.or_else(|| report.title.clone()), ..withheld })
    }

    /// Takes the sealed words that came with an upload.
    pub fn add_words(&mut self, sealed: &Sealed, key: &SealingKey) -> io::Result<()> {
        self.memory.add_words(serde_json::from_slice(&sealed.open(key)?)?);
        Ok(())
    }

    /// Seals it for the database. Returns `None` if there is nothing to keep.
    pub fn seal(&self, key: &SealingKey) -> io::Result<Option<Sealed>> {
        if self.title.is_none() && self.memory.is_empty() {
            return Ok(None);
        }
        Sealed::seal(&serde_json::to_vec(self)?, key).map(Some)
    }
}
