//! Backslash escapes of Go and JSON strings, and URL encoding, undone one level at a time.

use std::ops::Range;

use super::Mapped;

/// Whether `\"` and `\\` belong to the level that is being undone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    Escaped,
    Literal,
}

pub fn unescape(text: &str) -> String {
    let mut out = Mapped::default();
    unescape_into(&mut out, text, 0..text.len(), Quotes::Escaped);
    out.text().to_owned()
}

/// Undoes one level of escaping. A backslash that starts no known escape stays as it is.
pub fn unescape_into(out: &mut Mapped, source: &str, range: Range<usize>, quotes: Quotes) {
    let text = &source[..range.end];
    let mut done = range.start;
    let mut from = range.start;
    while let Some(offset) = memchr::memchr(b'\\', &text.as_bytes()[from..]) {
        let at = from + offset;
        from = at + 1;
        let Some((decoded, length)) = escape(&text[at..]) else { continue };
        from = at + length;
        if quotes == Quotes::Escaped || !matches!(decoded, '"' | '\\') {
            out.keep(source, done..at);
            out.put(decoded.encode_utf8(&mut [0; 4]), at..from);
            done = from;
        }
    }
    out.keep(source, done..range.end);
}

fn escape(text: &str) -> Option<(char, usize)> {
    let code = |digits: Range<usize>| u32::from_str_radix(text.get(digits)?, 16).ok();
    let (value, length) = match text.as_bytes().get(1)? {
        b'n' => return Some(('\n', 2)),
        b't' => return Some(('\t', 2)),
        b'r' => return Some(('\r', 2)),
        &plain @ (b'"' | b'\'' | b'\\' | b'/') => return Some((char::from(plain), 2)),
        b'x' => (code(2..4)?, 4),
        b'u' => (code(2..6)?, 6),
        b'U' => (code(2..10)?, 10),
        _ => return None,
    };
    // Decoding must not bring back the control characters that were taken out.
    let decoded = char::from_u32(value).filter(|c| !c.is_control() || c.is_ascii_whitespace())?;
    Some((decoded, length))
}

/// Decodes ASCII only, which is all that detectors look for. `+` becomes a space.
pub fn percent_decode_into(out: &mut Mapped, source: &str, range: Range<usize>) {
    let mut done = range.start;
    for offset in memchr::memchr2_iter(b'%', b'+', &source.as_bytes()[range.clone()]) {
        let at = range.start + offset;
        let (byte, end) = match source.as_bytes()[at] {
            b'+' => (Some(b' '), at + 1),
            _ => {
                let digits =
                    source[..range.end].get(at + 1..at + 3).filter(|digits| !digits.starts_with('+'));
                (digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()), at + 3)
            }
        };
        if let Some(byte) = byte.filter(u8::is_ascii) {
            out.keep(source, done..at);
            out.put(char::from(byte).encode_utf8(&mut [0; 4]), at..end);
            done = end;
        }
    }
    out.keep(source, done..range.end);
}
