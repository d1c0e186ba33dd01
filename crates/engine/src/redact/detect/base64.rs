//! Base64 of text, compressed or not.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT};
use flate2::read::GzDecoder;

use super::random::tokens;
use super::{Encoded, Fate};

/// The base64 of gzip's first three bytes.
const GZIP: &str = "H4sI";
const SHORTEST_ARCHIVE: usize = 24;
/// Compressed data is removed in any case, so stopping early only forgoes learning its secrets.
const MAX_INFLATION: u64 = 20;

pub fn texts(text: &str) -> impl Iterator<Item = Encoded> + '_ {
    tokens(text, 11).filter_map(|range| {
        let token = &text[range.clone()];
        let start = token.as_bytes().first_chunk::<8>()?;
        // Base64 of text has capitals early on, and most other tokens have none.
        let may_be_text = start.iter().any(u8::is_ascii_uppercase) && may_decode_to_ascii(start);
        may_be_text.then(|| Some(Encoded { range, text: decode(token)?, fate: Fate::Stays }))?
    })
}

/// Finds gzip inside base64, as Helm keeps a release and cloud-init its user data.
pub fn archives(text: &str) -> impl Iterator<Item = Encoded> + '_ {
    let mut done = 0;
    memchr::memmem::find_iter(text.as_bytes(), GZIP).filter_map(move |at| {
        let length = (at >= done).then(|| tokens(&text[at..], GZIP.len()).next())??.end;
        done = at + length;
        (length >= SHORTEST_ARCHIVE).then(|| Encoded::of_bytes((at..done, inflate(&text[at..done]))))
    })
}

/// Inflates as much as can be read, since a log may have cut the rest off.
fn inflate(token: &str) -> Vec<u8> {
    let whole_groups = token.trim_end_matches('=').len() / 4 * 4;
    let compressed = engine_for(token).decode(&token[..whole_groups]).unwrap_or_default();
    let mut bytes = Vec::new();
    let _ = GzDecoder::new(&compressed[..]).take(MAX_INFLATION * token.len() as u64).read_to_end(&mut bytes);
    bytes
}

/// Whether eight digits may decode to ASCII. This is much quicker than decoding, and rules out most names.
fn may_decode_to_ascii(start: &[u8; 8]) -> bool {
    // Of four digits, the first three each hold the highest bit of a byte.
    const HIGHEST_BITS: [u8; 8] = [32, 8, 2, 0, 32, 8, 2, 0];
    let value = |digit: u8| match digit {
        b'A'..=b'Z' => digit - b'A',
        b'a'..=b'z' => digit - b'a' + 26,
        b'0'..=b'9' => digit - b'0' + 52,
        _ => 0,
    };
    start.iter().zip(HIGHEST_BITS).all(|(&digit, bit)| value(digit) & bit == 0)
}

pub fn decode(token: &str) -> Option<String> {
    let is_text = |bytes: &[u8]| {
        bytes.iter().filter(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()).count() * 10
            >= bytes.len() * 9
    };
    let engine = engine_for(token);
    // Few tokens get past their start, which takes no allocation.
    let mut start = [0; 6];
    engine.decode_slice(token.get(..8)?, &mut start).ok().filter(|&length| is_text(&start[..length]))?;
    String::from_utf8(engine.decode(token).ok().filter(|bytes| is_text(bytes))?).ok()
}

fn engine_for(token: &str) -> &GeneralPurpose {
    let is_url_safe = token.bytes().fold(false, |has, byte| has | (byte == b'-') | (byte == b'_'));
    if is_url_safe { &URL_SAFE_PAD_INDIFFERENT } else { &STANDARD_PAD_INDIFFERENT }
}
