//! The second pass over a report's sources, which removes the secrets that the first has collected.

use std::io;
use std::sync::Arc;

use tftriage_engine::redact::{
    CustomRules, KnownSecrets, Placeholders, Redacted, RedactedBlock, Redactor, Removed, SecretCollector,
    SecretMemory,
};

use super::block_searches::BlockSearches;
use super::scan_pass::{ScanPass, ScannedPart, ScannedSource};
use super::scopes::{Scope, Scopes};
use crate::limits::Budget;
use crate::unpack::Part;
use crate::{IntakeError, Keyring};

/// The second pass.
pub struct RedactPass<'p> {
    keyring: &'p Keyring,
    rules: &'p CustomRules,
    budget: Budget,
    scopes: Scopes<Arc<KnownSecrets>>,
}

/// One part of a source, as an iterator over its redacted blocks.
pub struct RedactedPart<'r> {
    pub name: Option<Redacted>,
    pub scope: Scope,
    /// Which of the source's ciphertexts the part came from.
    pub ciphertext: Option<usize>,
    searches: BlockSearches<'r>,
    redactor: Redactor,
    placeholders: &'r mut Placeholders,
}

impl<'p> RedactPass<'p> {
    /// Starts the second pass, once the first has seen all sources.
    pub fn after(scan: ScanPass<'p>) -> Self {
        Self {
            keyring: scan.keyring,
            rules: scan.rules,
            budget: Budget::new(scan.budget.max_bytes(), scan.earlier_files),
            scopes: scan.scopes.map_secrets(SecretCollector::finish),
        }
    }

    /// Redacts a title or a file name that goes with the parts of a scope.
    pub fn redact_line(&self, text: &str, scope: Scope) -> Redacted {
        Redacted::line_among(text, self.rules, Arc::clone(self.scopes.secrets(scope)))
    }

    /// Whether the submitter has listed words to hide.
    pub fn has_words_to_hide(&self) -> bool {
        self.scopes.shared_secrets.has_words()
    }

    /// Reads a source again, and calls `on_part` for each of its parts.
    pub fn redact(
        &mut self,
        source: ScannedSource<'_>,
        mut on_part: impl FnMut(RedactedPart<'_>) -> io::Result<()>,
    ) -> Result<(), IntakeError> {
        // The first pass keeps a small paste, which then need not be read again.
        let kept = match &source.parts[..] {
            [part] if !part.is_encrypted => {
                part.scan.only_block().map(|block| (part.name.clone(), block.text))
            }
            _ => None,
        };
        let mut scanned_parts = source.parts.into_iter();
        let mut redact_part = |part: Part<'_>| -> Result<(), IntakeError> {
            let ScannedPart { scope, scan, .. } =
                scanned_parts.next().ok_or_else(|| io::Error::other("the file changed while it was read"))?;
            let (secrets, placeholders) = self.scopes.get_mut(scope);
            Ok(on_part(RedactedPart {
                name: part.name.map(|name| Redacted::line_among(name, self.rules, Arc::clone(secrets))),
                scope,
                ciphertext: part.envelope.map(|envelope| envelope.index),
                searches: BlockSearches::new(part.text),
                redactor: Redactor::new(scan, Arc::clone(secrets)),
                placeholders,
            })?)
        };
        match kept {
            Some((name, text)) => {
                redact_part(Part { name: name.as_deref(), envelope: None, text: &mut std::iter::once(text) })
            }
            None => source.input.for_each_part(self.keyring, &self.budget, &mut redact_part).map(drop),
        }
    }

    /// Returns what a stored report has to remember for the files that are added later.
    pub fn into_memory(self) -> SecretMemory {
        let Scopes { shared_secrets, clear_placeholders, proven_placeholders, .. } = self.scopes;
        SecretMemory::new(&shared_secrets, [clear_placeholders, proven_placeholders])
    }
}

impl RedactedPart<'_> {
    /// Writes the whole redacted text, and returns the counts of what was removed.
    pub fn write_to(mut self, out: &mut dyn io::Write) -> io::Result<Removed> {
        for block in &mut self {
            out.write_all(block.original.as_str().as_bytes())?;
        }
        Ok(self.into_removed())
    }

    /// Returns the counts of what was removed from the blocks that have been read.
    pub fn into_removed(self) -> Removed {
        self.redactor.into_removed()
    }
}

impl Iterator for RedactedPart<'_> {
    type Item = RedactedBlock;

    fn next(&mut self) -> Option<RedactedBlock> {
        let block = self.searches.next(|block| self.redactor.search(block))?;
        Some(self.redactor.redact(block, self.placeholders))
    }
}
