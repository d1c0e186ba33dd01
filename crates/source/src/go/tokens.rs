//! Splits Go code into names, strings and symbols, without its comments.

use memchr::{memchr, memmem};

/// What a token is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier, a keyword or a number.
    Name,
    /// A string or a character, with its quotes.
    Quoted,
    /// One character of punctuation.
    Symbol,
    Newline,
}

/// A piece of Go code.
#[derive(Debug, Clone, Copy)]
pub struct Token<'t> {
    pub kind: TokenKind,
    pub text: &'t str,
    /// Its offset in the code.
    pub start: usize,
}

impl<'t> Token<'t> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Returns what stands between a string's quotes. Escapes stay as they are.
    pub fn content(&self) -> Option<&'t str> {
        (self.kind == TokenKind::Quoted).then(|| self.text.trim_matches(['"', '`']))
    }
}

pub fn tokens(code: &str) -> impl Iterator<Item = Token<'_>> {
    let bytes = code.as_bytes();
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let start = next;
            let (kind, length) = first_token(bytes.get(start..).filter(|rest| !rest.is_empty())?);
            next += length;
            if let Some(kind) = kind {
                return Some(Token { kind, text: &code[start..next], start });
            }
        }
    })
}

/// Returns the kind and the length of what the code starts with. Spaces and comments have no kind.
fn first_token(code: &[u8]) -> (Option<TokenKind>, usize) {
    let run = |belongs: fn(u8) -> bool| code.iter().position(|&byte| !belongs(byte)).unwrap_or(code.len());
    match code {
        [b'\n', ..] => (Some(TokenKind::Newline), 1),
        [b' ' | b'\t' | b'\r', ..] => (None, run(|byte| matches!(byte, b' ' | b'\t' | b'\r'))),
        [b'/', b'/', ..] => (None, memchr(b'\n', code).unwrap_or(code.len())),
        [b'/', b'*', rest @ ..] => (None, memmem::find(rest, b"*/").map_or(code.len(), |end| end + 4)),
        [b'`', rest @ ..] => (Some(TokenKind::Quoted), memchr(b'`', rest).map_or(code.len(), |end| end + 2)),
        [b'"' | b'\'', ..] => (Some(TokenKind::Quoted), quoted_length(code)),
        [first, ..] if is_in_name(*first) => (Some(TokenKind::Name), run(is_in_name)),
        _ => (Some(TokenKind::Symbol), 1),
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// A string that is never closed ends with its line.
fn quoted_length(code: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = code.get(at) {
        match byte {
            b'\n' => return at,
            b'\\' => at += 2,
            _ if byte == code[0] => return at + 1,
            _ => at += 1,
        }
    }
    code.len()
}
