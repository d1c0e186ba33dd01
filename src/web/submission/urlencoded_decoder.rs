//! Bodies of the type `application/x-www-form-urlencoded`.
//!
//! curl gives that type to whatever it sends, encoded (`--data-urlencode`) or not (`--data-binary`,
//! `-d`). So the start of the body has to tell which it is.

use percent_encoding::percent_decode;

/// How much of a body [`Decoder::for_body`] needs to see.
pub const HEAD_BYTES: usize = 128 << 10;
/// What runs on for longer without a `=` is a value that has no name.
const MAX_NAME_BYTES: usize = 200;

/// The field that a value belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Text,
    File,
    Title,
    Hide,
    ReceiptHash,
}

impl Field {
    /// Returns the field with this name. Any other name may be the start of the text, as in `password=…`, and
    /// has to stay there.
    fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"text" => Some(Self::Text),
            b"" | b"file" | b"body" | b"content" | b"data" | b"error" | b"log" | b"message" | b"output"
            | b"payload" | b"report" | b"trace" => Some(Self::File),
            b"title" => Some(Self::Title),
            b"hide" => Some(Self::Hide),
            b"receipt_hash" => Some(Self::ReceiptHash),
            _ => None,
        }
    }
}

/// A step through a decoded body.
pub enum Event {
    Begin(Field),
    Content(Vec<u8>),
    End,
}

enum State {
    Name,
    Value,
    /// So many bytes were not encoded, and one value follows them.
    PlainStart(usize),
}

/// Decodes a body piece by piece.
pub struct Decoder {
    state: State,
    /// The start of a name, or of an escape, whose end has not arrived.
    pending: Vec<u8>,
}

impl Decoder {
    /// Returns a decoder if a body that starts like this is encoded.
    pub fn for_body(head: &[u8]) -> Option<Self> {
        let state = if is_form(head) { State::Name } else { State::PlainStart(plain_start(head)?) };
        Some(Self { state, pending: Vec::new() })
    }

    /// Takes the next piece of the body. The first must be the head that [`Self::for_body`] saw.
    pub fn push(&mut self, piece: &[u8]) -> Vec<Event> {
        self.pending.extend_from_slice(piece);
        self.take_events(false)
    }

    pub fn finish(mut self) -> Vec<Event> {
        self.take_events(true)
    }

    fn take_events(&mut self, is_last: bool) -> Vec<Event> {
        let mut events = Vec::new();
        let mut rest = &self.pending[..];
        loop {
            match self.state {
                State::PlainStart(length) => {
                    let (plain, encoded) = rest.split_at(length.min(rest.len()));
                    events.extend([Event::Begin(Field::File), Event::Content(plain.to_vec())]);
                    rest = encoded;
                    self.state = State::Value;
                }
                State::Name => {
                    let end = rest.iter().take(MAX_NAME_BYTES).position(|byte| b"=&".contains(byte));
                    if rest.is_empty() || end.is_none() && rest.len() < MAX_NAME_BYTES && !is_last {
                        break;
                    }
                    let mut field = Field::File;
                    if let Some(end) = end
                        && rest[end] == b'='
                        && let Some(named) = Field::named(&rest[..end])
                    {
                        field = named;
                        rest = &rest[end + 1..];
                    }
                    events.push(Event::Begin(field));
                    self.state = State::Value;
                }
                State::Value => {
                    if let Some(end) = memchr::memchr(b'&', rest) {
                        events.extend([Event::Content(decode(&rest[..end])), Event::End]);
                        rest = &rest[end + 1..];
                        self.state = State::Name;
                        continue;
                    }
                    let (whole, unfinished) =
                        rest.split_at(if is_last { rest.len() } else { before_unfinished_escape(rest) });
                    events.push(Event::Content(decode(whole)));
                    if is_last {
                        events.push(Event::End);
                    }
                    rest = unfinished;
                    break;
                }
            }
        }
        self.pending = rest.to_vec();
        events
    }
}

/// Whether every field is encoded, and one of them is a text or a file.
fn is_form(head: &[u8]) -> bool {
    let mut has_content = false;
    for pair in head.split(|&byte| byte == b'&') {
        let (name, value) = split_name(pair).unwrap_or((b"", pair));
        let is_valid = match Field::named(name) {
            Some(Field::Text | Field::File) => {
                has_content |= !value.is_empty();
                is_encoded(value)
            }
            // These are often given with `-d`, which leaves their spaces as they are.
            Some(Field::Title | Field::Hide | Field::ReceiptHash) => !value.contains(&b'\n'),
            // A plain `key=ab+cd` must not lose its plus sign, so it takes an encoded line break.
            None => {
                has_content = true;
                is_encoded(name) && is_encoded(value) && has_encoded_line_break(value)
            }
        };
        if !is_valid {
            return false;
        }
    }
    has_content
}

/// The length of what curl leaves as it is in `--data-urlencode "$(cat FILE)"`: all up to the first `=`.
fn plain_start(head: &[u8]) -> Option<usize> {
    let (plain, value) = split_name(head)?;
    let is_spaced = plain.ends_with(b" ") && value.starts_with(b"+");
    (is_encoded(value) && (is_spaced || has_encoded_line_break(value))).then_some(plain.len() + 1)
}

fn split_name(pair: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = memchr::memchr(b'=', pair)?;
    Some((&pair[..end], &pair[end + 1..]))
}

/// Whether an encoder may have written this. Its end may be cut within an escape.
fn is_encoded(value: &[u8]) -> bool {
    value.iter().enumerate().all(|(index, byte)| match byte {
        b'%' => value[index + 1..].iter().take(2).all(u8::is_ascii_hexdigit),
        _ => byte.is_ascii_alphanumeric() || b"+-._~*!'()".contains(byte),
    })
}

fn has_encoded_line_break(value: &[u8]) -> bool {
    value.windows(3).any(|escape| escape.eq_ignore_ascii_case(b"%0A"))
}

fn before_unfinished_escape(value: &[u8]) -> usize {
    match value {
        [.., b'%'] => value.len() - 1,
        [.., b'%', _] => value.len() - 2,
        _ => value.len(),
    }
}

fn decode(value: &[u8]) -> Vec<u8> {
    let spaced: Vec<u8> = value.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
    percent_decode(&spaced).collect()
}
