//! Strings that look random and that nothing around them explains.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Found, after, base64, before, key_names, literals, past_escape};
use crate::normalize::long_runs;
use crate::redact::{SecretKind, ordinary};

const SHORTEST_TOKEN: usize = 16;
const SHORTEST_PASSWORD: usize = 9;
/// No id or checksum is this long, whatever its name says.
const LONGEST_ID: usize = 200;
const MAX_REMEMBERED_NAMES: usize = 1000;
/// MD5, SHA-1, SHA-256 and SHA-512.
const HEX_DIGEST_LENGTHS: [usize; 4] = [32, 40, 64, 128];
const BASE64_DIGEST_LENGTHS: [usize; 4] = [24, 28, 44, 88];

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
        | (byte == b'+')
        | (byte == b'/')
        | (byte == b'_')
        | (byte == b'-')
        | (byte == b'~')
}

/// Finds runs of the base64 alphabets, with their padding.
pub fn tokens(text: &str, length: usize) -> impl Iterator<Item = Range<usize>> + '_ {
    let bytes = text.as_bytes();
    long_runs(bytes, length, is_token_byte).map(move |run| {
        let padding = bytes[run.end..].iter().take(2).take_while(|&&byte| byte == b'=').count();
        let is_assignment = bytes.get(run.end + padding).is_some_and(u8::is_ascii_alphanumeric);
        past_escape(text, run.start..run.end + if is_assignment { 0 } else { padding })
    })
}

pub fn find(text: &str, found: &mut Found) {
    // A log repeats its long names over and over.
    let mut names = FxHashSet::default();
    for token in tokens(text, SHORTEST_TOKEN) {
        let whole = &text[token.clone()];
        if names.contains(whole) {
            continue;
        }
        let mut is_name = true;
        for_random_parts(whole, |part| {
            is_name = false;
            report(text, token.start + part.start..token.start + part.end, found);
        });
        if is_name && names.len() < MAX_REMEMBERED_NAMES {
            names.insert(whole);
        }
    }
    quoted_passwords(text, found);
}

fn for_random_parts(token: &str, mut take: impl FnMut(Range<usize>)) {
    // Most tokens are names in lower case, and everything below needs capitals or digits.
    if !token.bytes().any(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()) {
        return;
    }
    if token.len() >= 20 && (is_scrambled(token.as_bytes()) || is_blob(token)) && !is_path(token) {
        return take(0..token.len());
    }
    // A random part of a path or of a prefixed name.
    let mut start = 0;
    for part in token.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        if part.len() >= SHORTEST_TOKEN && is_random_word(part) {
            take(start..start + part.len());
        }
        start += part.len() + 1;
    }
}

fn report(text: &str, range: Range<usize>, found: &mut Found) {
    let token = &text[range.clone()];
    let lead = before(text, range.start, 200).rsplit([' ', '"', '\n']).next().unwrap_or_default();
    let is_public_path =
        lead.contains("github.com/") || lead.contains("/src/") || text[range.end..].starts_with("/src/");
    // An id may have parts: `id=prefix/3f2a…`.
    let id_start = range.start - lead.bytes().rev().take_while(|&byte| is_token_byte(byte)).count();
    let is_explained = [range.start, id_start]
        .iter()
        .any(|&at| key_names::name_before(text, at).is_some_and(key_names::explains_randomness));
    if is_explained && token.len() <= LONGEST_ID
        || is_public_path && token.bytes().all(|byte| byte.is_ascii_hexdigit())
    {
        return;
    }
    let is_hex = token.bytes().all(|byte| byte.is_ascii_hexdigit());
    let kind = if is_hex && HEX_DIGEST_LENGTHS.contains(&token.len()) {
        SecretKind::Digest
    } else if base64::decode(token).is_some() {
        SecretKind::Encoded
    } else if token.ends_with('=') && BASE64_DIGEST_LENGTHS.contains(&token.len()) {
        SecretKind::Digest
    } else {
        SecretKind::Random
    };
    found.push((range, kind));
}

/// Whether a token is mixed-case text that is not made of words, as `CreateServiceLinkedRole` is.
fn is_scrambled(token: &[u8]) -> bool {
    let upper = token.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    if upper * 7 < token.len() {
        return false;
    }
    let (mut lower, mut in_words, mut changes) = (0, 0, 0);
    let class = |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_digit());
    for run in token.chunk_by(|one, other| class(one) == class(other)) {
        changes += usize::from(run[0].is_ascii_alphanumeric());
        if run[0].is_ascii_lowercase() {
            lower += run.len();
            in_words += if is_pronounceable(run) { run.len() + 1 } else { 0 };
        }
    }
    lower * 7 >= token.len() && in_words * 100 < token.len() * 42 && changes * 100 >= token.len() * 38
}

/// Whether a token is base64 of data with many zeros, such as UTF-16 or a keystore, which is too regular to
/// look scrambled.
fn is_blob(token: &str) -> bool {
    token.len() >= 32
        && token.len().is_multiple_of(4)
        && !token.contains(['_', '-'])
        && token.matches('A').count() * 6 >= token.len()
        && token.contains(char::is_lowercase)
}

fn is_pronounceable(letters: &[u8]) -> bool {
    let vowels =
        letters.iter().filter(|letter| matches!(letter, b'a' | b'e' | b'i' | b'o' | b'u' | b'y')).count();
    let rare = letters.iter().filter(|letter| matches!(letter, b'j' | b'q' | b'x' | b'z')).count();
    letters.len() >= 3 && vowels * 5 >= letters.len() && rare * 5 <= letters.len()
}

/// Whether a token has several words between separators, whatever stands among them.
fn is_path(token: &str) -> bool {
    let is_word = |part: &&str| part.len() >= 4 && part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    token.len() < 200 && token.split(['/', '-', '_', '+']).filter(is_word).count() >= 2
}

fn is_random_word(word: &[u8]) -> bool {
    let digits = word.iter().filter(|byte| byte.is_ascii_digit()).count();
    let changes = word.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    if word.iter().all(u8::is_ascii_hexdigit) {
        // Shorter ones are the clouds' resource ids.
        word.len() >= 28 && digits < word.len() && changes >= 4
    } else {
        is_scrambled(word) && (digits > 0 || word.len() >= 20) || word.len() >= 20 && changes >= 5
    }
}

/// Finds quoted strings without spaces that mix cases and symbols, as generated passwords do.
fn quoted_passwords(text: &str, found: &mut Found) {
    let bytes = text.as_bytes();
    for quote in memchr::memchr_iter(b'"', bytes) {
        if !matches!(bytes[..quote].last(), Some(b':' | b' ' | b'=' | b'(' | b'[' | b',')) {
            continue;
        }
        let rest = after(text, quote + 1, 130).as_bytes();
        let Some(length) =
            memchr::memchr2(b'"', b' ', rest).filter(|&end| rest[end] == b'"' && end >= SHORTEST_PASSWORD)
        else {
            continue;
        };
        let value = &rest[..length];
        let has_symbol =
            value.iter().any(|byte| matches!(byte, b'!' | b'#'..=b'&' | b'*' | b'<' | b'>'..=b'@' | b'^'));
        let range = quote + 1..quote + 1 + length;
        if has_symbol
            && value.iter().all(u8::is_ascii_graphic)
            && !value.ends_with(b"\\")
            && (length >= 12 && is_scrambled(value) || is_made_up(&text[range.clone()]))
            && !literals::is_harmless(&text[range.clone()])
            && !key_names::name_before(text, range.start).is_some_and(key_names::explains_randomness)
        {
            found.push((range, SecretKind::Random));
        }
    }
}

/// Whether a person made a password of words, a number and a symbol: `Harbour!Crane42`.
fn is_made_up(value: &str) -> bool {
    let has = |test: fn(char) -> bool| value.contains(test);
    value.len() <= 40
        && has(char::is_uppercase)
        && has(char::is_lowercase)
        && has(char::is_numeric)
        && value.starts_with(char::is_alphanumeric)
        && !value.contains(['/', '%', '?', '<', '>', '*', '.'])
        && ordinary::looks_chosen(value)
}
