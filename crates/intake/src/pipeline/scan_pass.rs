//! The first pass over a report's sources, which collects their secrets.

use std::collections::BTreeMap;

use tftriage_engine::redact::{CustomRules, PartScan, Placeholders, SecretCollector, SecretMemory};

use super::block_searches::BlockSearches;
use super::scopes::{Scope, Scopes};
use crate::limits::Budget;
use crate::unpack::{OnPart, Part, plain_text, unpack};
use crate::{Envelope, IntakeError, Keyring, Notice, Source};

/// Says which of the sources' ciphertexts are the submitter's own.
#[derive(Clone, Copy)]
pub enum Author<'a> {
    /// All of them, since whoever has the private key at hand reads everything.
    KeyOwner,
    /// Those that hold the receipt key with this hash.
    HolderOf(&'a [u8]),
}

/// The first pass. All sources that it scans count against one set of limits.
pub struct ScanPass<'p> {
    pub(super) keyring: &'p Keyring,
    pub(super) rules: &'p CustomRules,
    pub(super) budget: Budget,
    pub(super) scopes: Scopes<SecretCollector>,
    /// How many files the report had before this pass.
    pub(super) earlier_files: usize,
    author: Author<'p>,
}

/// A source that has been through the first pass.
pub struct ScannedSource<'s> {
    pub(super) input: Input<'s>,
    pub(super) parts: Vec<ScannedPart>,
    pub notices: Vec<Notice>,
}

pub(super) struct ScannedPart {
    pub name: Option<String>,
    pub is_encrypted: bool,
    pub scope: Scope,
    pub scan: PartScan,
}

/// A source, and the way to read it.
#[derive(Clone, Copy)]
pub(super) enum Input<'s> {
    /// A file of any format.
    File { source: &'s dyn Source, name: Option<&'s str> },
    /// One plain text, whatever it starts with.
    Text { source: &'s dyn Source, scope: Scope },
}

impl<'p> ScanPass<'p> {
    /// Starts the pass for a new report.
    pub fn new(keyring: &'p Keyring, rules: &'p CustomRules, author: Author<'p>, max_bytes: u64) -> Self {
        let scopes = Scopes {
            shared_secrets: SecretCollector::new(rules.clone()),
            clear_placeholders: Placeholders::default(),
            proven_placeholders: Placeholders::default(),
            unproven: Vec::new(),
        };
        Self { keyring, rules, budget: Budget::new(max_bytes, 0), scopes, earlier_files: 0, author }
    }

    /// Goes on from what a stored report remembers of its earlier files. Call it before any scan.
    pub fn continuing(mut self, memory: SecretMemory, earlier_files: usize) -> Self {
        let (shared_secrets, [clear_placeholders, proven_placeholders]) = memory.restore(self.rules.clone());
        self.scopes =
            Scopes { shared_secrets, clear_placeholders, proven_placeholders, unproven: Vec::new() };
        self.budget = Budget::new(self.budget.max_bytes(), earlier_files);
        self.earlier_files = earlier_files;
        self
    }

    /// Opens a scope for the stored parts of a ciphertext without a proven author.
    pub fn add_unproven_scope(&mut self) -> Scope {
        add_unproven(&mut self.scopes, self.rules)
    }

    /// Scans a file of any format.
    pub fn scan<'s>(
        &mut self,
        source: &'s dyn Source,
        name: Option<&'s str>,
    ) -> Result<ScannedSource<'s>, IntakeError> {
        self.scan_input(Input::File { source, name })
    }

    /// Scans a source that is known to be one plain text, such as a stored part.
    pub fn scan_text<'s>(
        &mut self,
        source: &'s dyn Source,
        scope: Scope,
    ) -> Result<ScannedSource<'s>, IntakeError> {
        self.scan_input(Input::Text { source, scope })
    }

    fn scan_input<'s>(&mut self, input: Input<'s>) -> Result<ScannedSource<'s>, IntakeError> {
        let mut parts = Vec::new();
        let mut unproven_scopes = BTreeMap::new();
        let notices = input.for_each_part(self.keyring, &self.budget, &mut |part| {
            let scope = match (input, part.envelope, self.author) {
                (Input::Text { scope, .. }, ..) => scope,
                (_, None, _) | (.., Author::KeyOwner) => Scope::Clear,
                (_, Some(envelope), Author::HolderOf(hash)) if holds_key(envelope, hash) => Scope::Proven,
                (_, Some(envelope), Author::HolderOf(_)) => *unproven_scopes
                    .entry(envelope.index)
                    .or_insert_with(|| add_unproven(&mut self.scopes, self.rules)),
            };
            parts.push(scan_part(part, scope, &mut self.scopes)?);
            Ok(())
        })?;
        Ok(ScannedSource { input, parts, notices })
    }
}

impl ScannedSource<'_> {
    pub fn has_unproven_ciphertext(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.scope, Scope::Unproven(_)))
    }
}

impl Input<'_> {
    pub(super) fn for_each_part(
        self,
        keyring: &Keyring,
        budget: &Budget,
        on_part: &mut OnPart<'_>,
    ) -> Result<Vec<Notice>, IntakeError> {
        match self {
            Self::File { source, name } => unpack(source, name, keyring, budget, on_part),
            Self::Text { source, .. } => plain_text(source, on_part).map(|()| Vec::new()),
        }
    }
}

fn holds_key(envelope: &Envelope, receipt_hash: &[u8]) -> bool {
    envelope.header.as_ref().is_some_and(|header| header.key.hash().0[..] == *receipt_hash)
}

fn add_unproven(scopes: &mut Scopes<SecretCollector>, rules: &CustomRules) -> Scope {
    scopes.unproven.push((SecretCollector::new(rules.clone()), Placeholders::default()));
    Scope::Unproven(scopes.unproven.len() - 1)
}

fn scan_part(
    part: Part<'_>,
    scope: Scope,
    scopes: &mut Scopes<SecretCollector>,
) -> Result<ScannedPart, IntakeError> {
    let (secrets, placeholders) = scopes.get_mut(scope);
    if let Some(header) = part.envelope.and_then(|envelope| envelope.header.as_ref()) {
        secrets.hide(&header.hide);
    }
    let mut scan = PartScan::default();
    let mut searches = BlockSearches::new(part.text);
    while let Some(block) = searches.next(|block| secrets.search(block)) {
        scan.learn(block, secrets, placeholders)?;
    }
    scan.end(secrets)?;
    Ok(ScannedPart { name: part.name.map(str::to_owned), is_encrypted: part.envelope.is_some(), scope, scan })
}
