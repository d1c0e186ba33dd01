//! What the parts of a report give away, and so must go from all of them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::custom::MAX_WORDS;
use super::detect::marked_json::Marked;
use super::detect::{Found, base64};
use super::matcher::{KnownSecretMatcher, KnownValue};
use super::memory::Digests;
use super::owners::OwnerNames;
use super::search::Hit;
use super::{CustomRules, ScannedBlock, SecretKind, TooManySecrets, ordinary};
use crate::normalize::Block;

pub const MAX_DISTINCT: usize = 1_000_000;
/// Shorter values would match by chance. Longer ones are found by their own shape wherever they are.
const SPREAD_LENGTHS: RangeInclusive<usize> = 6..=1024;
/// A value that is shorter has to mix letters and other characters.
const SHORTEST_WORD: usize = 8;

/// Collects secrets during the first pass.
pub struct SecretCollector {
    rules: Arc<CustomRules>,
    pub(super) words: Vec<String>,
    /// The digests of the secrets in files that came earlier.
    pub(super) earlier: Digests,
    /// Each value, with the gravest kind that it was found as.
    distinct: FxHashMap<Arc<str>, SecretKind>,
    /// The values to remove everywhere, in lower case.
    spellings: FxHashMap<Box<str>, KnownValue>,
    marked: FxHashSet<Box<str>>,
    owners: OwnerNames,
    hit_count: usize,
}

impl SecretCollector {
    pub fn new(rules: CustomRules) -> Self {
        Self {
            rules: Arc::new(rules),
            words: Vec::new(),
            earlier: Digests::default(),
            distinct: FxHashMap::default(),
            spellings: FxHashMap::default(),
            marked: FxHashSet::default(),
            owners: OwnerNames::default(),
            hit_count: 0,
        }
    }

    /// Adds words to hide, which [`CustomRules::with_words`] must have accepted.
    pub fn hide(&mut self, words: &[String]) {
        for word in words {
            if !self.words.contains(word) {
                self.words.push(word.clone());
            }
        }
    }

    /// Prepares the search of a block, which can run on any thread. Its result goes to
    /// [`super::PartScan::learn`].
    pub fn search(&self, block: Block) -> impl FnOnce() -> ScannedBlock + Send + use<> {
        let rules = Arc::clone(&self.rules);
        move || ScannedBlock::detect(block, &rules)
    }

    pub(super) fn hit_count(&self) -> usize {
        self.hit_count
    }

    pub(super) fn learn_providers(&mut self, text: &str) {
        self.owners.learn_providers(text);
    }

    /// Records a hit. Hits of one value come to share its text, since they may be kept for the second pass.
    pub(super) fn learn(&mut self, hit: &mut Hit) -> Result<(), TooManySecrets> {
        self.hit_count += 1;
        if let Some((known, &kind)) = self.distinct.get_key_value(&hit.value) {
            hit.value = Arc::clone(known);
            if kind.rank() <= hit.kind.rank() {
                return Ok(());
            }
        }
        self.distinct.insert(Arc::clone(&hit.value), hit.kind);
        self.owners.learn(hit.kind, &hit.value);
        if !matches!(
            hit.kind,
            SecretKind::UserName | SecretKind::Organisation | SecretKind::Custom | SecretKind::Binary
        ) {
            // Basic authentication and Kubernetes keep a secret in base64.
            let decoded = if hit.kind.is_credential() { base64::decode(&hit.value) } else { None };
            let password = decoded.as_ref().and_then(|text| Some(text.split_once(':')?.1.to_owned()));
            for spelling in hit.spellings().into_iter().chain(decoded).chain(password) {
                self.learn_spelling(&spelling, hit.kind);
            }
        }
        self.check_count()
    }

    pub(super) fn learn_marked(
        &mut self,
        Marked { sensitive, unverified }: Marked,
    ) -> Result<(), TooManySecrets> {
        for value in sensitive {
            if !self.marked.contains(&value) {
                let hit = Hit { range: 0..0, kind: SecretKind::Secret, value: (*value).into() };
                hit.spellings().iter().for_each(|spelling| self.learn_spelling(spelling, hit.kind));
                self.marked.insert(value);
            }
        }
        self.marked.extend(unverified);
        self.check_count()
    }

    fn check_count(&self) -> Result<(), TooManySecrets> {
        if self.distinct.len().max(self.marked.len()) > MAX_DISTINCT { Err(TooManySecrets) } else { Ok(()) }
    }

    fn learn_spelling(&mut self, spelling: &str, kind: SecretKind) {
        let has_letter = spelling.contains(char::is_alphabetic);
        let is_mixed = has_letter && !spelling.chars().all(char::is_alphabetic);
        // A namespace or a region among a secret's fields would otherwise go from the whole trace.
        let is_everyday = has_letter && kind != SecretKind::Password && ordinary::is_ordinary(spelling);
        if !SPREAD_LENGTHS.contains(&spelling.len())
            || spelling.len() < SHORTEST_WORD && !is_mixed
            || is_everyday
        {
            return;
        }
        // A word in another case may well be just a word.
        let is_word = !spelling.contains(|c: char| c.is_ascii_digit()) && kind != SecretKind::Host;
        let exact = is_word.then(|| Box::from(spelling));
        let new = KnownValue { kind, exact: exact.clone() };
        let known = self.spellings.entry(spelling.to_ascii_lowercase().into()).or_insert(new);
        known.exact.take_if(|other| exact.as_ref() != Some(other));
    }

    pub fn finish(mut self) -> Arc<KnownSecrets> {
        drop(self.distinct);
        for (name, kind) in self.owners.into_names() {
            self.spellings.entry(name).or_insert(KnownValue { kind, exact: None });
        }
        let add = |rules: CustomRules, words: &[String]| rules.with_words(words).unwrap_or(rules);
        Arc::new(KnownSecrets {
            rules: self.rules,
            words: self.words.chunks(MAX_WORDS).fold(CustomRules::default(), add),
            listed_words: self.words,
            matcher: KnownSecretMatcher::new(self.spellings.into_iter().collect()),
            earlier: self.earlier,
            marked: self.marked,
        })
    }
}

/// All that the first pass learnt, ready to be searched for.
pub struct KnownSecrets {
    pub(super) rules: Arc<CustomRules>,
    pub(super) words: CustomRules,
    pub(super) listed_words: Vec<String>,
    pub(super) matcher: KnownSecretMatcher,
    pub(super) earlier: Digests,
    /// The values that a document marks as sensitive. They go from it, however short or ordinary they are.
    pub(super) marked: FxHashSet<Box<str>>,
}

impl KnownSecrets {
    pub fn has_words(&self) -> bool {
        !self.listed_words.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.words.is_empty() && self.matcher.is_empty() && self.earlier.is_empty()
    }

    pub(super) fn find(&self, text: &str, found: &mut Found) {
        self.words.find(text, found);
        self.matcher.find(text, found);
        self.earlier.find(text, found);
    }
}
