//! Reduces text to its words, for matching that does not depend on how they are spelled out.

/// Returns the words of a text in lower case, with single spaces between them.
///
/// `InvalidVpcID.NotFound`, `NOT_FOUND` and `not found` all hold the words "not found".
pub fn words(text: &str) -> String {
    let bytes = text.as_bytes();
    let mut words = String::with_capacity(text.len());
    for (at, &byte) in bytes.iter().enumerate() {
        let starts_word = byte.is_ascii_uppercase()
            && at > 0
            && (bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        let is_gap = !byte.is_ascii_alphanumeric() && byte != b'\'';
        if (starts_word || is_gap) && !words.is_empty() && !words.ends_with(' ') {
            words.push(' ');
        }
        if byte.is_ascii_alphanumeric() {
            words.push(char::from(byte.to_ascii_lowercase()));
        }
    }
    words.truncate(words.trim_end().len());
    words
}

/// Returns the start of a text as one line of at most `limit` bytes.
pub fn excerpt(text: &str, limit: usize) -> String {
    let head = &text[..text.floor_char_boundary(limit * 4)];
    let line = head.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.len() > limit || head.len() < text.len() {
        true => format!("{}…", &line[..line.floor_char_boundary(limit)]),
        false => line,
    }
}
