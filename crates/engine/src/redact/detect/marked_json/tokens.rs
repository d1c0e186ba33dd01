//! The tokens of one line of JSON. Nothing is an error here, since the line may be cut or damaged.

use std::ops::Range;

/// A number of fewer digits is a setting rather than a PIN.
const SHORTEST_NUMBER: usize = 6;

pub enum Token {
    Open {
        is_list: bool,
    },
    Close,
    Key(Range<usize>),
    /// The content of a string, or a long number.
    Text(Range<usize>),
    True,
    Other,
}

pub fn tokens(line: &str, mut at: usize) -> impl Iterator<Item = Token> + '_ {
    let bytes = line.as_bytes();
    std::iter::from_fn(move || {
        loop {
            let start = at;
            at += 1;
            return Some(match *bytes.get(start)? {
                b'{' => Token::Open { is_list: false },
                b'[' => Token::Open { is_list: true },
                b'}' | b']' => Token::Close,
                b'"' => {
                    let content = at..string_end(bytes, at);
                    at = bytes.len().min(content.end + 1);
                    match bytes[at..].trim_ascii_start().first() {
                        Some(b':') => Token::Key(content),
                        _ => Token::Text(content),
                    }
                }
                first if first.is_ascii_alphanumeric() => {
                    at += bytes[at..]
                        .iter()
                        .take_while(|byte| byte.is_ascii_alphanumeric() || b".+-".contains(byte))
                        .count();
                    match &bytes[start..at] {
                        b"true" => Token::True,
                        word if word.len() >= SHORTEST_NUMBER && word.iter().all(u8::is_ascii_digit) => {
                            Token::Text(start..at)
                        }
                        _ => Token::Other,
                    }
                }
                _ => continue,
            });
        }
    })
}

fn string_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(offset) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if bytes[at + offset] == b'"' {
            return at + offset;
        }
        at += offset + 2;
    }
    bytes.trim_ascii_end().len()
}

/// Whether a line is an item of a list that is neither a string nor a collection.
pub fn is_scalar(line: &str) -> bool {
    let item = line.trim_ascii().trim_end_matches(',');
    matches!(item, "true" | "false" | "null") || item.parse::<f64>().is_ok()
}
