//! Bytes written as numbers: Go's byte slices, hexadecimal text and hex dumps.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Encoded, after, before};
use crate::normalize::long_runs;

const SHORTEST_RUN: usize = 16;

static NUMBERS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?-u)0x[0-9a-f]{1,2}(?:, ?0x[0-9a-f]{1,2}){3,}\b",
        r"|\b[0-9]{1,3}(?:(?:, ?| )[0-9]{1,3}){7,}\b",
        r"|\b[0-9a-fA-F]{2}(?:[ :][0-9a-fA-F]{2}){7,}\b",
    ))
    .expect("a valid pattern")
});

/// A line of `hexdump -C`, `xxd` or Go's `hex.Dump`, whose last column shows the same bytes as text.
static DUMP_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^ *0[0-9a-f]{6}0(?:  |: )((?:[0-9a-f]{2} {0,2}){1,16})").expect("a valid pattern")
});

pub fn find(text: &str) -> Vec<Encoded> {
    let is_member = |byte: u8| {
        byte.is_ascii_hexdigit() | (byte == b' ') | (byte == b',') | (byte == b'x') | (byte == b':')
    };
    let mut found: Vec<Encoded> = Vec::new();
    let mut dump: Option<(Range<usize>, Vec<u8>)> = None;
    for run in long_runs(text.as_bytes(), SHORTEST_RUN, is_member) {
        let stretch = &text[run.clone()];
        if stretch.trim_ascii().len() < 10 || dump.as_ref().is_some_and(|(range, _)| run.start < range.end) {
            continue;
        }
        if stretch.trim_ascii_start().starts_with('0')
            && let Some(pairs) = DUMP_LINE.captures(stretch).and_then(|line| line.get(1))
        {
            let start = run.start + pairs.start();
            let end = start + after(text, start, 100).find('\n').unwrap_or(after(text, start, 100).len());
            let bytes = hex::decode(pairs.as_str().replace(' ', "")).unwrap_or_default();
            match &mut dump {
                Some((range, all)) if start - range.end < 40 => {
                    range.end = end;
                    all.extend(bytes);
                }
                _ => found.extend(dump.replace((start..end, bytes)).map(Encoded::of_bytes)),
            }
            continue;
        }
        if stretch.len() >= 22 {
            for numbers in NUMBERS.find_iter(stretch) {
                let range = run.start + numbers.start()..run.start + numbers.end();
                let is_list = before(text, range.start, 1).ends_with(['[', '{']);
                found.extend(
                    listed_bytes(numbers.as_str(), is_list).map(|bytes| Encoded::of_bytes((range, bytes))),
                );
            }
        }
        for digits in long_runs(stretch.as_bytes(), SHORTEST_RUN, |byte| byte.is_ascii_hexdigit()) {
            if let Some(bytes) = hex_text(&stretch[digits.clone()]) {
                found.push(Encoded::of_bytes((run.start + digits.start..run.start + digits.end, bytes)));
            }
        }
    }
    found.extend(dump.map(Encoded::of_bytes));
    found
}

/// Parses a list of numbers as bytes. Returns `None` where they are more likely a list of ports or a
/// fingerprint.
fn listed_bytes(numbers: &str, is_list: bool) -> Option<Vec<u8>> {
    let pieces = || numbers.split([' ', ',', ':']).filter(|piece| !piece.is_empty());
    let parse = |radix: u32| -> Option<Vec<u8>> {
        pieces().map(|piece| u8::from_str_radix(piece.trim_start_matches("0x"), radix).ok()).collect()
    };
    if numbers.starts_with("0x") {
        return parse(16);
    }
    let decimal = if is_list { parse(10) } else { None };
    let is_pairs = !numbers.contains(',') && pieces().all(|piece| piece.len() == 2);
    let bytes = match decimal {
        Some(bytes) => bytes,
        None if is_pairs => parse(16)?,
        None => return None,
    };
    let is_long = bytes.len() >= 16 && !numbers.contains(':') && bytes.iter().any(|&byte| byte > 99);
    (!bytes.is_sorted() && (is_long || is_text(&bytes))).then_some(bytes)
}

fn hex_text(digits: &str) -> Option<Vec<u8>> {
    // A long decimal number reads as text by chance.
    let is_number = digits.len() < 32 && digits.bytes().all(|byte| byte.is_ascii_digit());
    let starts_as_text = digits.bytes().step_by(2).take(8).all(|high| matches!(high, b'0' | b'2'..=b'7'));
    (starts_as_text && !is_number).then(|| hex::decode(digits).ok().filter(|bytes| is_text(bytes)))?
}

fn is_text(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
        && bytes.iter().filter(|byte| byte.is_ascii_alphanumeric()).count() * 2 > bytes.len()
}
