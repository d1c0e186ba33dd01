//! Runs a search on a block and on what its escapes and encodings hide.

use std::ops::Range;
use std::sync::Arc;

use super::detect::{self, Found};
use super::known::Spread;
use super::{CustomRules, SecretKind, placeholder};
use crate::unwrap::{Mapped, Quotes, Unwrapped, percent_decode_into, unescape, unescape_into};

/// Levels of escaping or encoding that are looked through.
const MAX_DEPTH: usize = 6;

#[derive(Clone, Copy)]
pub enum Search<'a> {
    Detect(&'a CustomRules),
    Spread(&'a Spread),
}

pub struct Hit {
    pub range: Range<usize>,
    pub kind: SecretKind,
    /// As it reads at the level where it was found.
    pub value: Arc<str>,
}

impl Hit {
    /// The value with one level of escaping after another undone. Equal values end in the same one.
    pub fn spellings(&self) -> Vec<String> {
        let joiner = if self.kind <= SecretKind::Certificate { "\n" } else { " " };
        let first = self.value.lines().map(str::trim).collect::<Vec<_>>().join(joiner);
        std::iter::successors(Some(first), |spelling| {
            let decoded = match spelling.contains('\\') {
                true => unescape(spelling),
                false => percent_encoding::percent_decode_str(spelling).decode_utf8().ok()?.into_owned(),
            };
            (decoded != *spelling).then_some(decoded)
        })
        .take(MAX_DEPTH)
        .collect()
    }
}

pub struct BlockHits {
    /// Ranges of the unwrapped text.
    pub unwrapped: Vec<Hit>,
    /// Ranges of the original, for what unwrapping left out.
    pub original: Vec<Hit>,
}

impl BlockHits {
    pub fn find(unwrapped: &Unwrapped, search: Search<'_>) -> Self {
        let block = &unwrapped.block;
        let mut original = Vec::new();
        for aside in unwrapped.asides().filter(|aside| !aside.text().is_empty()) {
            for hit in scan(aside.text(), search, 0, None) {
                let pieces = aside.sources(hit.range).into_iter();
                original.extend(pieces.map(|range| Hit { range, kind: hit.kind, value: hit.value.clone() }));
            }
        }
        // The heads of log records are not set aside, and a private provider's name may be a listed word.
        if let Search::Detect(rules) = search
            && !rules.is_empty()
        {
            let mut found = Found::new();
            rules.find(&block.text, &mut found);
            original.extend(cores(&block.text, found));
        }
        Self { unwrapped: scan(unwrapped.text(), search, 0, None), original }
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut Hit> {
        self.unwrapped.iter_mut().chain(&mut self.original)
    }

    pub fn extend(&mut self, other: Self) {
        self.unwrapped.extend(other.unwrapped);
        self.original.extend(other.original);
    }
}

/// `decoding` is how the text came about, if by undoing escapes.
fn scan(text: &str, search: Search<'_>, depth: usize, decoding: Option<&Mapped>) -> Vec<Hit> {
    let mut found = Found::new();
    match search {
        Search::Spread(spread) => spread.find(text, &mut found),
        Search::Detect(rules) => {
            detect::find(text, &mut found);
            // A plan whose quotes were bare has been read a level up, and is no longer valid JSON.
            let was_escaped = |at: usize| {
                decoding
                    .is_none_or(|decoding| decoding.sources(at..at + 1).iter().any(|source| source.len() > 1))
            };
            detect::plan_json::find(text, was_escaped, &mut found);
            rules.find(text, &mut found);
        }
    }
    let mut hits = cores(text, found);
    if depth == MAX_DEPTH {
        return hits;
    }

    let decoded = decode_lines(text);
    if !decoded.text().is_empty() {
        for hit in scan(decoded.text(), search, depth + 1, Some(&decoded)) {
            let pieces = decoded.sources(hit.range);
            let value = match &pieces[..] {
                [whole] if text[whole.clone()].contains('%') => text[whole.clone()].into(),
                _ => hit.value,
            };
            hits.extend(pieces.into_iter().map(|range| Hit {
                range,
                kind: hit.kind,
                value: Arc::clone(&value),
            }));
        }
    }
    for (range, inner) in detect::base64_texts(text) {
        let inner_hits = scan(&inner, search, depth + 1, None);
        if !inner_hits.is_empty() {
            hits.push(Hit {
                range: range.clone(),
                kind: SecretKind::Encoded,
                value: text[range.clone()].into(),
            });
        }
        // These take up no text. They are here to be learnt.
        hits.extend(inner_hits.into_iter().map(|hit| Hit { range: range.start..range.start, ..hit }));
    }
    hits
}

/// The lines that hold escapes, with one level undone.
fn decode_lines(text: &str) -> Mapped {
    let bytes = text.as_bytes();
    let mut decoded = Mapped::default();
    let mut from = 0;
    while let Some(offset) = memchr::memchr2(b'\\', b'%', &bytes[from..]) {
        let at = from + offset;
        from = at + 1;
        let starts_escape = match bytes[at] {
            b'\\' => bytes.get(at + 1).is_some_and(|byte| b"ntr\"'\\/xuU".contains(byte)),
            _ => matches!(bytes.get(at + 1..at + 3), Some([b'0'..=b'7', digit]) if digit.is_ascii_hexdigit()),
        };
        if !starts_escape {
            continue;
        }
        let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1);
        from = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |end| at + end + 1);
        if bytes[at] == b'\\' {
            unescape_into(&mut decoded, text, start..from, Quotes::Escaped);
        } else {
            percent_decode_into(&mut decoded, text, start..from);
        }
        // Lines that only follow each other here must not be read as one passage.
        if !next_line_has_escape(&bytes[from..]) {
            decoded.put("\n\n", from..from);
        }
    }
    decoded
}

fn next_line_has_escape(rest: &[u8]) -> bool {
    memchr::memchr3(b'\\', b'%', b'\n', rest).is_some_and(|at| rest[at] != b'\n')
}

/// Narrows each find to its secret core, leaving out placeholders that are there already.
fn cores(text: &str, found: Found) -> Vec<Hit> {
    if found.is_empty() {
        return Vec::new();
    }
    let placeholders: Vec<_> = placeholder::ranges(text).collect();
    let mut hits = Vec::new();
    for (range, kind) in found {
        let first = placeholders.partition_point(|placeholder| placeholder.end <= range.start);
        let inside = placeholders[first..].iter().take_while(|placeholder| placeholder.start < range.end);
        let mut start = range.start;
        for gap in inside.cloned().chain(std::iter::once(range.end..range.end)) {
            let piece = core(text, start..gap.start.max(start));
            let value = &text[piece.clone()];
            let is_whole = piece.len() + 2 >= range.len();
            if value.chars().any(char::is_alphanumeric) || is_whole && value.len() >= 4 {
                hits.push(Hit { value: value.into(), range: piece, kind });
            }
            start = gap.end.min(range.end);
        }
    }
    hits
}

fn core(text: &str, range: Range<usize>) -> Range<usize> {
    const SPACES: [&str; 7] = [" ", "\t", "\n", "\r", "\\n", "\\r", "\\t"];
    let mut value = &text[range.clone()];
    while let Some(rest) = SPACES.iter().find_map(|space| value.strip_prefix(space)) {
        value = rest;
    }
    let start = range.end - value.len();
    while let Some(rest) = SPACES.iter().chain(&["."]).find_map(|space| value.strip_suffix(space)) {
        if rest.ends_with('\\') {
            break;
        }
        value = rest;
    }
    start..start + value.len()
}
