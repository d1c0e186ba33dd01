//! The words that a search goes by. Postgres's own parser would take `aws_vpc.main` for a host name.

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::normalize::{line_ranges, long_runs, split_time};

/// The capacity of the sets of words, which is more than most reports need.
const EXPECTED_WORDS: usize = 1500;
const MAX_WORD_BYTES: usize = 100;

/// Splits a text into words, in the same way for a search and for the index.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| (1..MAX_WORD_BYTES).contains(&word.len()))
}

/// Returns the distinct words of the texts in lower case. `tags_all` is also found as `tags`.
///
/// They are sorted, which spares Postgres its slower sort.
pub fn distinct(texts: &[&str]) -> String {
    // A log repeats most of its lines and words, and it is quicker to skip one than to look at it.
    let [mut lines, mut runs, mut words] =
        [(); 3].map(|()| FxHashSet::with_capacity_and_hasher(EXPECTED_WORDS, FxBuildHasher));
    let all_lines = texts.iter().flat_map(|text| line_ranges(text).flat_map(|line| split_time(&text[line])));
    for line in all_lines.filter(|line| lines.insert(*line)) {
        // Cutting at spaces and quotes first is much quicker than decoding each character.
        for run in long_runs(line.as_bytes(), 1, |byte| byte > b'"') {
            runs.insert(&line[run]);
        }
    }
    // Times, counters and ids are most of a log's distinct words, and the costliest to index.
    let is_searched = |word: &&str| {
        word.len() <= 3
            || !word.as_bytes()[0].is_ascii_digit() && word.bytes().filter(u8::is_ascii_digit).count() <= 4
    };
    for word in runs.into_iter().flat_map(split).filter(is_searched) {
        if words.insert(word) && word.contains('_') {
            words.extend(word.split('_').filter(|piece| !piece.is_empty()));
        }
    }
    let lower_case = Vec::from_iter(words).join(" ").to_lowercase();
    let mut words: Vec<_> = lower_case.split_ascii_whitespace().collect();
    words.sort_unstable();
    words.dedup();
    words.join(" ")
}
