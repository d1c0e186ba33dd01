//! The words that search goes by. Postgres's own parser would take `aws_vpc.main` for a host name.

use std::borrow::Cow;

use rustc_hash::{FxBuildHasher, FxHashSet};

const MAX_WORD_BYTES: usize = 100;
/// More than most reports have.
const EXPECTED_WORDS: usize = 1500;

pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| (1..MAX_WORD_BYTES).contains(&word.len()))
}

/// Each once, in lower case. `tags_all` is also found as `tags`.
pub fn to_index<'t>(texts: impl IntoIterator<Item = &'t str>) -> Vec<Cow<'t, str>> {
    let mut seen = FxHashSet::with_capacity_and_hasher(EXPECTED_WORDS, FxBuildHasher);
    // A log repeats most of its phrases, and it is quicker to skip one than to split it.
    let phrases =
        texts.into_iter().flat_map(str::split_ascii_whitespace).filter(|&phrase| seen.insert(phrase));
    // Times, counters and ids are most of a log's distinct words, and the costliest to index.
    let is_searched = |word: &&str| {
        word.len() <= 3
            || !word.as_bytes()[0].is_ascii_digit() && word.bytes().filter(u8::is_ascii_digit).count() <= 4
    };
    let mut words = FxHashSet::with_capacity_and_hasher(EXPECTED_WORDS, FxBuildHasher);
    words.extend(phrases.flat_map(split).filter(is_searched));
    let pieces =
        words.into_iter().flat_map(|word| word.split('_').chain([word])).filter(|piece| !piece.is_empty());
    let lower = pieces.map(|piece| {
        if piece.contains(char::is_uppercase) { piece.to_lowercase().into() } else { piece.into() }
    });
    lower.collect::<FxHashSet<_>>().into_iter().collect()
}
