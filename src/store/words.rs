//! The words that search goes by. Postgres's own parser would take `aws_vpc.main` for a host name.

use rustc_hash::FxHashSet;

const MAX_WORD_BYTES: usize = 100;

pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| (1..MAX_WORD_BYTES).contains(&word.len()))
}

/// Each once, in lower case. `tags_all` is also found as `tags`.
pub fn to_index<'t>(texts: impl IntoIterator<Item = &'t str>) -> Vec<String> {
    // Times, counters and ids are most of a log's distinct words, and the costliest to index.
    let is_searched = |word: &&str| word.len() <= 3 || word.bytes().filter(u8::is_ascii_digit).count() <= 4;
    let words: FxHashSet<_> = texts.into_iter().flat_map(split).filter(is_searched).collect();
    let pieces =
        words.iter().flat_map(|word| word.split('_').chain([*word])).filter(|piece| !piece.is_empty());
    pieces.map(str::to_lowercase).collect::<FxHashSet<_>>().into_iter().collect()
}
