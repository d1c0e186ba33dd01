//! Tests of what a value looks like.

use chrono::{DateTime, NaiveDate, NaiveDateTime};

use crate::redact::{SecretKind, placeholder};

/// Returns the length in bytes of what two texts start with.
pub fn shared_start(one: &str, other: &str) -> usize {
    one.chars()
        .zip(other.chars())
        .take_while(|(one, other)| one == other)
        .map(|(one, _)| one.len_utf8())
        .sum()
}

/// Returns the length in bytes of what two texts end with.
pub fn shared_end(one: &str, other: &str) -> usize {
    one.chars()
        .rev()
        .zip(other.chars().rev())
        .take_while(|(one, other)| one == other)
        .map(|(one, _)| one.len_utf8())
        .sum()
}

/// Returns what is left of two texts without their shared start and end.
pub fn differing<'t>(one: &'t str, other: &'t str) -> (&'t str, &'t str) {
    let start = shared_start(one, other);
    let (one, other) = (&one[start..], &other[start..]);
    let end = shared_end(one, other);
    (&one[..one.len() - end], &other[..other.len() - end])
}

/// Parses a point in time, and returns it in UTC.
pub fn instant(text: &str) -> Option<NaiveDateTime> {
    const ZONED: [&str; 4] =
        ["%+", "%Y-%m-%dT%H:%M:%S%.f%z", "%Y-%m-%d %H:%M:%S%.f %z", "%Y-%m-%d %H:%M:%S%.f%#z"];
    const UNZONED: [&str; 5] = [
        "%Y-%m-%dT%H:%M:%S%.f",
        "%Y-%m-%d %H:%M:%S%.f",
        "%Y-%m-%dT%H:%MZ",
        "%A, %d-%b-%y %H:%M:%S",
        "%a, %d %b %Y %H:%M:%S",
    ];
    let text = text.trim_end_matches(" UTC").trim_end_matches(" GMT");
    if !(10..=45).contains(&text.len()) {
        return None;
    }
    let zoned = ZONED
        .iter()
        .find_map(|format| DateTime::parse_from_str(text, format).ok())
        .map(|time| time.naive_utc());
    zoned
        .or_else(|| {
            UNZONED
                .iter()
                .find_map(|format| NaiveDateTime::parse_and_remainder(text, format).ok())
                .map(|(time, _)| time)
        })
        .or_else(|| NaiveDate::parse_from_str(text, "%Y-%m-%d").ok()?.and_hms_opt(0, 0, 0))
}

/// Returns whether a text holds a date with a time of day.
pub fn holds_time(text: &str) -> bool {
    let is_time = |window: &[u8]| {
        window.iter().zip(b"0000-00-00T00").all(|(byte, shape)| match shape {
            b'0' => byte.is_ascii_digit(),
            b'T' => matches!(byte, b'T' | b' ' | b'-' | b'_'),
            _ => byte == shape,
        })
    };
    text.as_bytes().windows(13).any(is_time) || instant(text).is_some()
}

/// Returns whether a text is a checksum in hexadecimal or base64, or the placeholder of one.
pub fn is_digest(text: &str) -> bool {
    let is_hex = [32, 40, 64, 128].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_base64 = [24, 28, 44, 88].contains(&text.len()) && text.ends_with('=') && !text.contains(' ');
    is_hex || is_base64 || text.starts_with('«') && placeholder::first_kind(text) == Some(SecretKind::Digest)
}

/// Returns whether one of the words of a `snake_case` or `camelCase` name starts with one of these.
pub fn name_has(name: &str, stems: &[&str]) -> bool {
    let words = crate::tokenize::words(name);
    // `sha256` and `ids` count, `shared` and `idle` do not.
    let fits = |word: &str, stem: &str| {
        word.strip_prefix(stem).is_some_and(|rest| {
            stem.len() > 3 || stem == "md5" || rest == "s" || !rest.starts_with(char::is_alphabetic)
        })
    };
    words.split(' ').any(|word| stems.iter().any(|stem| fits(word, stem)))
}
