//! Turns an issue into weighted terms: its words, and what is known of its resource and its error.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::template::Body;
use super::{IssueText, ProviderTypes, Reading};
use crate::model::fingerprint::Fingerprint;
use crate::redact::placeholder;
use crate::tokenize;

const MAX_TERMS: usize = 130;
const MAX_BODY_BYTES: usize = 4000;
const MAX_WORD_BYTES: usize = 60;
/// What standing in the title adds to a word.
const TITLE_WEIGHT: f32 = 2.0;
/// How much a piece of a name such as `readTeam` counts, against a word.
const PIECE_WEIGHT: f32 = 0.7;
const RESOURCE_WEIGHT: f32 = 3.0;
const ATTRIBUTE_WEIGHT: f32 = 1.5;
const CAUSE_WEIGHT: f32 = 1.0;
const ERROR_WEIGHT: f32 = 3.0;

static STOP_WORDS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("stop_words.txt").split_whitespace().collect());

/// Something that two issues can share.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// Every issue has this, so it tells how many there are.
    Any,
    /// The fingerprint of a finding that is certain and may be a bug.
    Error(String),
    Resource(String),
    Attribute(String),
    Cause(&'static str),
    /// The stem of a word.
    Word(String),
}

impl Term {
    /// Returns a name that no other term has. Hashes of it are stored, so it must not change.
    pub fn key(&self) -> String {
        match self {
            Self::Any => "any".to_owned(),
            Self::Error(fingerprint) => format!("error {fingerprint}"),
            Self::Resource(name) => format!("resource {name}"),
            Self::Attribute(name) => format!("attribute {name}"),
            Self::Cause(name) => format!("cause {name}"),
            Self::Word(stem) => format!("word {stem}"),
        }
    }
}

/// A term of one issue.
#[derive(Debug, Clone)]
pub struct WeightedTerm {
    pub term: Term,
    pub weight: f32,
    /// A word as the issue writes it.
    pub spelling: String,
}

/// An issue's terms. The squares of their weights add up to 1, so that a long issue does not resemble all others.
#[derive(Debug, Clone, Default)]
pub struct Terms(pub Vec<WeightedTerm>);

#[derive(Default)]
struct Occurrences {
    count: f32,
    in_title: f32,
    spelling: String,
}

impl Terms {
    pub(super) fn of(
        issue: IssueText<'_>,
        body: &Body<'_>,
        reading: &Reading,
        provider: &ProviderTypes,
    ) -> Self {
        let mut found = FxHashMap::<String, Occurrences>::default();
        let start = &body.own[..body.own.floor_char_boundary(MAX_BODY_BYTES)];
        for (text, is_title) in [(issue.title, true), (start, false)] {
            for_each_word(&placeholder::replace_all(text, " "), |word, weight| {
                if word.len() > 1 && !STOP_WORDS.contains(word) && !provider.is_common_word(word) {
                    let occurrences = found.entry(stem(word).to_owned()).or_default();
                    occurrences.count += weight;
                    occurrences.in_title = occurrences.in_title.max(if is_title { weight } else { 0.0 });
                    if occurrences.spelling.is_empty() {
                        word.clone_into(&mut occurrences.spelling);
                    }
                }
            });
        }
        let words = found.into_iter().map(|(stem, Occurrences { count, in_title, spelling })| {
            let damped = if count < 1.0 { count } else { 1.0 + 0.5 * count.ln() };
            WeightedTerm { term: Term::Word(stem), weight: damped + TITLE_WEIGHT * in_title, spelling }
        });
        let mut terms: Vec<_> = words.collect();
        // Among equal weights, a longer word is likelier to be a rare one.
        terms.sort_by(|one, other| {
            let length = |term: &WeightedTerm| std::cmp::Reverse(term.spelling.len());
            other
                .weight
                .total_cmp(&one.weight)
                .then_with(|| (length(one), &one.term).cmp(&(length(other), &other.term)))
        });
        terms.truncate(MAX_TERMS);
        terms.extend(known_terms(issue, reading));

        let length = terms.iter().map(|term| term.weight.powi(2)).sum::<f32>().sqrt().max(1.0);
        terms.iter_mut().for_each(|term| term.weight /= length);
        Self(terms)
    }
}

fn known_terms(issue: IssueText<'_>, reading: &Reading) -> impl Iterator<Item = WeightedTerm> {
    let certain: Vec<_> = issue.analysis.errors().take(3).filter(|finding| finding.is_certain()).collect();
    let errors =
        certain.iter().filter(|finding| finding.may_be_a_bug()).flat_map(|finding| finding.fingerprints());
    let mut terms = vec![(Term::Any, 0.0)];
    terms.extend(
        errors.take(10).map(Fingerprint::as_str).map(|own| (Term::Error(own.to_owned()), ERROR_WEIGHT)),
    );
    terms.extend(certain.iter().map(|finding| (Term::Cause(finding.cause.name()), CAUSE_WEIGHT)));
    terms.extend(reading.resource_type.clone().map(|name| (Term::Resource(name), RESOURCE_WEIGHT)));
    terms.extend(reading.attributes.iter().map(|name| (Term::Attribute(name.clone()), ATTRIBUTE_WEIGHT)));
    terms.sort_by(|(one, _), (other, _)| one.cmp(other));
    terms.dedup();
    terms.into_iter().map(|(term, weight)| WeightedTerm { term, weight, spelling: String::new() })
}

/// Hands on each word in lower case, and each piece of a compound name. A version such as `2.15.0` is one word.
fn for_each_word(text: &str, mut take: impl FnMut(&str, f32)) {
    let runs =
        text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').map(|run| run.trim_matches('.'));
    for run in runs {
        if run.contains('.')
            && run.len() < 12
            && run.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        {
            take(run, 1.0);
            continue;
        }
        for word in run.split('.').map(|word| word.trim_matches('_')) {
            let is_noise =
                word.starts_with("0x") || word.len() < 3 && word.bytes().all(|byte| byte.is_ascii_digit());
            if is_noise || word.len() > MAX_WORD_BYTES {
                continue;
            }
            if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
                take(word, 1.0);
                continue;
            }
            take(&word.to_lowercase(), 1.0);
            let pieces = tokenize::words(word);
            if pieces.contains(' ') {
                pieces.split(' ').for_each(|piece| take(piece, PIECE_WEIGHT));
            }
        }
    }
}

/// Cuts off the commonest English endings, so that "updates", "updated" and "updating" meet.
fn stem(word: &str) -> &str {
    let endings = ["ings", "ing", "ies", "ied", "es", "ed", "s", "e", "y"];
    let stems = endings.iter().filter_map(|ending| word.strip_suffix(ending));
    stems.into_iter().find(|stem| stem.len() > 2 && !word.ends_with("ss")).unwrap_or(word)
}
