//! Runs a search on a block and on what its escapes and encodings hide.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::collector::KnownSecrets;
use super::detect::{self, Encoded, Fate, Found};
use super::{CustomRules, SecretKind, placeholder};
use crate::normalize::{Mapped, Normalized, Quotes, percent_decode_into, unescape, unescape_into};

/// Levels of escaping or encoding that are looked through.
const MAX_DEPTH: usize = 6;
const BULK_BYTES: usize = 2048;

#[derive(Clone, Copy)]
pub enum Pass<'a> {
    /// The first pass looks for what gives itself away.
    Detect(&'a CustomRules),
    /// The second pass looks for what the first has learnt.
    Known(&'a KnownSecrets),
}

pub struct Hit {
    pub range: Range<usize>,
    pub kind: SecretKind,
    /// The value, as it reads at the level of escaping where it was found.
    pub value: Arc<str>,
}

impl Hit {
    fn new(text: &str, range: Range<usize>, kind: SecretKind) -> Self {
        let value = &text[range.clone()];
        // Hits are kept between the passes, and a trace may consist of little but such data.
        let is_bulk = kind == SecretKind::Binary || kind.is_opaque() && value.len() > BULK_BYTES;
        if is_bulk {
            return Self { range, kind, value: format!("{:x}", FxBuildHasher.hash_one(value)).into() };
        }
        Self { range, kind, value: value.into() }
    }

    /// Returns the value with one level of escaping after another undone. Equal values end in the same one.
    pub fn spellings(&self) -> Vec<String> {
        let joiner = if self.kind.is_pem_body() { "\n" } else { " " };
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
    /// Ranges of the normalized text.
    pub normalized: Vec<Hit>,
    /// Ranges of the original, for what normalizing left out.
    pub original: Vec<Hit>,
}

impl BlockHits {
    pub fn find(normalized: &Normalized, search: Pass<'_>) -> Self {
        let block = &normalized.block;
        let mut original = Vec::new();
        for aside in normalized.asides().filter(|aside| !aside.text().is_empty()) {
            for hit in scan(aside.text(), search, 0, None) {
                let pieces = aside.sources(hit.range).into_iter();
                original.extend(pieces.map(|range| Hit { range, kind: hit.kind, value: hit.value.clone() }));
            }
        }
        // The heads of log records are not set aside, and a private provider's name may be a listed word.
        let rules = match search {
            Pass::Detect(rules) => rules,
            Pass::Known(hidden) => &hidden.words,
        };
        if !rules.is_empty() {
            let mut found = Found::new();
            rules.find(&block.text, &mut found);
            original.extend(cores(&block.text, found));
        }
        let mut hits = scan(normalized.text(), search, 0, None);
        widen_binary_hits(normalized, &mut hits);
        Self { normalized: hits, original }
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut Hit> {
        self.normalized.iter_mut().chain(&mut self.original)
    }

    pub fn drop_those_only_learnt(&mut self) {
        self.normalized.retain(|hit| !hit.range.is_empty());
        self.normalized.shrink_to_fit();
    }

    pub fn extend(&mut self, other: Self) {
        self.normalized.extend(other.normalized);
        self.original.extend(other.original);
    }
}

/// Widens each binary hit to its whole log field.
///
/// Binary data has line breaks in it by chance, and some of its lines look like text.
fn widen_binary_hits(normalized: &Normalized, hits: &mut [Hit]) {
    let mut field = 0..0;
    for hit in hits.iter_mut().filter(|hit| hit.kind == SecretKind::Binary && !hit.range.is_empty()) {
        let is_binary_text = normalized.text()[hit.range.clone()].contains(['\\', '\u{FFFD}']);
        if is_binary_text && !field.contains(&hit.range.start) {
            field = normalized.widen_to_log_field(hit.range.clone());
            *hit = Hit::new(normalized.text(), field.clone(), SecretKind::Binary);
        }
    }
}

/// Searches a text and what it decodes to. `decoding` maps it back, if it came about by undoing escapes.
fn scan(text: &str, search: Pass<'_>, depth: usize, decoding: Option<&Mapped>) -> Vec<Hit> {
    let mut found = Found::new();
    match search {
        Pass::Known(hidden) => hidden.find(text, &mut found),
        Pass::Detect(rules) => {
            detect::find(text, &mut found);
            // A document whose quotes were bare is read a level up, or across blocks.
            let was_escaped = |at: usize| {
                decoding
                    .is_none_or(|decoding| decoding.sources(at..at + 1).iter().any(|source| source.len() > 1))
            };
            if depth > 0 {
                detect::marked_json::find(text, was_escaped, &mut found);
            }
            rules.find(text, &mut found);
        }
    }
    let mut hits = cores(text, found);
    if depth == MAX_DEPTH {
        // What is still encoded this deep cannot be cleared.
        let encoded = detect::encoded(text).map(|encoded| (encoded.range, SecretKind::Encoded));
        hits.extend(cores(text, encoded.collect()));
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
    let encodings: Vec<_> = match search {
        Pass::Detect(_) => detect::encoded(text).collect(),
        // The other encodings go whatever they hold.
        Pass::Known(_) => detect::base64::texts(text).collect(),
    };
    for Encoded { range, text: inner, fate } in encodings {
        // Inflated text gets two more levels, so that nested archives cannot multiply the work.
        let inner_depth = if inner.len() > range.len() { (depth + 1).max(MAX_DEPTH - 2) } else { depth + 1 };
        let is_nested_archive = inner.len() > range.len() && depth >= MAX_DEPTH - 2;
        let inner_hits = if is_nested_archive { Vec::new() } else { scan(&inner, search, inner_depth, None) };
        if fate == Fate::Goes || !inner_hits.is_empty() {
            let kind = if inner.is_empty() { SecretKind::Binary } else { SecretKind::Encoded };
            hits.push(Hit::new(text, range.clone(), kind));
        }
        // These take up no text. They are here to be learnt.
        hits.extend(inner_hits.into_iter().map(|hit| Hit { range: range.start..range.start, ..hit }));
    }
    hits
}

/// Returns the lines that hold escapes, with one level undone.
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
pub fn cores(text: &str, found: Found) -> Vec<Hit> {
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
                hits.push(Hit::new(text, piece, kind));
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
