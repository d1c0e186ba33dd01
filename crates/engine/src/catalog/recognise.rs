//! Finds the entry of the catalog that an error is.
//!
//! Case counts, since it is often all that tells Terraform's "Invalid index" from a provider's own words.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::model::enums::{ErrorKind, Owner};
use crate::model::fixed_message::{FixedMessage, Source};
use crate::model::ordinary_error::ErrorText;

/// How many bytes a `*` may stand for.
const GAP_BYTES: usize = 300;
/// How many of the places where a detail starts are tried, so that repeats in a text cost no more.
const MAX_STARTS: usize = 8;
/// The number of words from which no provider is taken to have borrowed one of Terraform's headlines.
const DISTINCTIVE_WORDS: usize = 4;
/// The length from which a detail is taken for the error even without its headline.
const DISTINCTIVE_BYTES: usize = 30;

/// How well an entry fits. A detail counts for more than a headline, and then the longer text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    has_detail: bool,
    has_headline: bool,
    length: usize,
}

/// Returns the entry that fits an error best.
pub fn in_error(error: &ErrorText) -> Option<&'static FixedMessage> {
    let headline = as_terraform(&error.headline);
    let best = |declares_owner: bool, text: &str| {
        let text = as_terraform(text);
        let messages = super::all().iter().filter(|message| message.declares_owner == declares_owner);
        let fits = messages.filter_map(|message| Some((fit(message, &headline, &text, error)?, message)));
        fits.max_by_key(|&(fit, _)| fit)
    };
    let declared = best(true, &error.text).map(|(_, message)| message);
    let Some((fit, message)) = best(false, &format!("{} {}", error.surroundings, error.text)) else {
        return declared;
    };
    // One headline may have many details, and a sentence that says whose bug it is settles that.
    declared.filter(|declared| !fit.has_detail && declared.owner != message.owner).or(Some(message))
}

/// Returns the entry that a paragraph is, among those that are printed without `Error:`.
pub fn without_prefix(paragraph: &str) -> Option<&'static FixedMessage> {
    let starts = |pattern: &&str| matches_start(paragraph, pattern, ends_headline);
    super::all().iter().find(|message| message.lacks_prefix && message.headlines.iter().any(starts))
}

/// The details that are taken for their error even without its headline, in the catalog's order.
struct DistinctiveDetails {
    details: Vec<(&'static str, &'static FixedMessage)>,
    /// Finds their starts in one pass, since every paragraph of an issue is searched for all of them.
    starts: AhoCorasick,
}

static DISTINCTIVE: LazyLock<DistinctiveDetails> = LazyLock::new(|| {
    // The details of the other entries are the words of an operating system or an API, which stand in many errors.
    let is_own_wording = |message: &&FixedMessage| {
        matches!(message.owner, Owner::Configuration | Owner::Provider | Owner::Sdk | Owner::Core)
            && !message.declares_owner
    };
    let messages = super::all().iter().filter(is_own_wording);
    let details = messages.flat_map(|message| message.details.iter().map(move |&detail| (detail, message)));
    let details: Vec<_> = details.filter(|(detail, _)| fixed_length(detail) >= DISTINCTIVE_BYTES).collect();
    let starts = AhoCorasick::new(details.iter().map(|(detail, _)| start_of(detail)));
    DistinctiveDetails { details, starts: starts.expect("the catalog is small") }
});

/// Returns the entry whose detail stands in a text that has lost its headline.
pub fn by_detail_alone(text: &str) -> Option<&'static FixedMessage> {
    let text = as_terraform(text);
    let started: BTreeSet<_> =
        DISTINCTIVE.starts.find_overlapping_iter(&text).map(|found| found.pattern()).collect();
    let fits: Vec<_> = started
        .into_iter()
        .map(|pattern| DISTINCTIVE.details[pattern])
        .filter(|(detail, _)| contains(&text, detail))
        .map(|(detail, message)| (fixed_length(detail), message))
        .collect();
    let (_, best) = *fits.iter().rev().max_by_key(|(length, _)| length)?;
    fits.iter().all(|(_, other)| (other.cause, other.owner) == (best.cause, best.owner)).then_some(best)
}

/// Returns the text as Terraform would have printed it, and without backticks, which pasting adds and loses.
fn as_terraform(text: &str) -> String {
    text.replace("OpenTofu", "Terraform").replace("tofu ", "terraform ").replace('`', "")
}

fn fit(message: &FixedMessage, headline: &str, text: &str, error: &ErrorText) -> Option<Fit> {
    let longest = |patterns: &[&'static str], test: &dyn Fn(&str) -> bool| {
        patterns.iter().copied().filter(|pattern| test(pattern)).max_by_key(|pattern| fixed_length(pattern))
    };
    let own_headline =
        longest(&message.headlines, &|pattern| matches_start(headline, pattern, ends_headline));
    if message.has_own_parser() || own_headline.is_none() && !message.headlines.is_empty() {
        return None;
    }
    let detail = longest(&message.details, &|pattern| contains(text, pattern));
    if detail.is_none() && !message.details.is_empty() {
        return None;
    }

    let is_core = matches!(message.source, Source::Core | Source::Opentofu);
    let has_status = error.error.http_status.is_some();
    let is_short = own_headline.is_some_and(|headline| headline.split(' ').count() < DISTINCTIVE_WORDS);
    let is_borrowed = is_core
        && is_short
        && detail.is_none()
        && message.kind == ErrorKind::CoreError
        && !message.has_with_line
        && error.is_attributed_to_provider;
    // An API may refuse a value in the words of a validator, or of one of Terraform's short headlines.
    let is_apis = message.owner == Owner::Configuration
        && (!is_core || is_short && detail.is_none() || own_headline.is_none())
        && !error.points_at_argument
        && !error.is_outside_resources
        && (has_status || own_headline.is_none() && error.error.code.is_some());
    let is_someone_elses = is_borrowed
        || is_apis
        || message.declares_owner && has_status
        || !is_core && message.has_with_line && !error.is_attributed_to_provider;
    (!is_someone_elses).then(|| Fit {
        has_detail: detail.is_some(),
        has_headline: own_headline.is_some(),
        length: own_headline.into_iter().chain(detail).map(fixed_length).sum(),
    })
}

fn fixed_length(pattern: &str) -> usize {
    pattern.split('*').map(str::len).sum()
}

/// Returns whether a headline can end before this text, which may be its detail, joined on to it.
fn ends_headline(rest: &str) -> bool {
    let Some(next) = rest.strip_prefix(' ') else {
        return !rest.starts_with(|c: char| c.is_alphanumeric() || "_-'".contains(c));
    };
    let is_sentence = next.starts_with(|c: char| c.is_ascii_uppercase() || c == '"')
        && next.split(' ').skip(1).take(3).any(|word| word.starts_with(|c: char| c.is_ascii_lowercase()));
    is_sentence || next.starts_with(['│', '|', '╵', '-'])
}

fn start_of(pattern: &str) -> &str {
    pattern.split('*').find(|piece| !piece.is_empty()).unwrap_or_default()
}

fn contains(text: &str, pattern: &str) -> bool {
    let (start, pattern) = (start_of(pattern), pattern.trim_start_matches('*'));
    text.contains(start)
        && text
            .match_indices(start)
            .take(MAX_STARTS)
            .any(|(at, _)| matches_start(&text[at..], pattern, |_| true))
}

/// Returns whether a text starts with a pattern, and what is left of it passes a test.
fn matches_start(text: &str, pattern: &str, may_follow: fn(&str) -> bool) -> bool {
    let mut pieces = pattern.split('*').peekable();
    let Some(mut rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    while let Some(piece) = pieces.next() {
        let reach = &rest[..rest.floor_char_boundary(GAP_BYTES + piece.len())];
        if pieces.peek().is_none() {
            return piece.is_empty()
                || reach.match_indices(piece).any(|(at, _)| may_follow(&rest[at + piece.len()..]));
        }
        let Some(at) = reach.find(piece) else { return false };
        rest = &rest[at + piece.len()..];
    }
    may_follow(rest)
}
