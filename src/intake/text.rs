//! Bytes as whole lines of text.

use std::io::{self, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

const CHUNK_BYTES: u64 = 256 << 10;
const MAX_LINE_BYTES: usize = 16 << 20;
const CUT_MARK: &str = " [tftriage cut this line at 16 MiB]";
const SAMPLE_CHARACTERS: usize = 4096;

pub struct Lines<R> {
    decoder: DecodeReaderBytes<R, Vec<u8>>,
    /// The start of a line whose end has not been read yet.
    pending: Vec<u8>,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self {
            decoder: DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input),
            pending: Vec::new(),
        }
    }

    /// Some whole lines, or `None` at the end.
    pub fn next_chunk(&mut self) -> io::Result<Option<String>> {
        let mut is_cut = false;
        loop {
            let start = self.pending.len();
            self.pending.reserve(CHUNK_BYTES as usize);
            let is_end = self.decoder.by_ref().take(CHUNK_BYTES).read_to_end(&mut self.pending)? == 0;
            let line_end = memchr::memchr(b'\n', &self.pending[start..])
                .map_or(self.pending.len(), |offset| start + offset);
            let is_line_whole = is_end || line_end < self.pending.len();
            if line_end > MAX_LINE_BYTES {
                self.pending.drain(MAX_LINE_BYTES..line_end);
                is_cut = true;
            }
            if !is_line_whole {
                continue;
            }
            if is_cut {
                self.pending.splice(MAX_LINE_BYTES..MAX_LINE_BYTES, CUT_MARK.bytes());
            }
            let end = memchr::memrchr(b'\n', &self.pending).map_or(self.pending.len(), |last| last + 1);
            let rest = self.pending.split_off(end);
            let lines = std::mem::replace(&mut self.pending, rest);
            let text = String::from_utf8(lines)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
            return Ok(Some(text).filter(|text| !text.is_empty()));
        }
    }
}

/// A few invalid bytes or NULs are damage; many are another kind of file.
pub fn is_binary(start: &str) -> bool {
    let sample = start.chars().take(SAMPLE_CHARACTERS);
    let is_odd = |c: &char| {
        *c == char::REPLACEMENT_CHARACTER || c.is_ascii_control() && !c.is_whitespace() && *c != '\x1b'
    };
    let (length, odd) = (sample.clone().count(), sample.filter(is_odd).count());
    odd * 5 > length
}

/// A small file as text.
pub fn decode(file: &[u8]) -> String {
    let mut decoded = Vec::new();
    // Reading from memory cannot fail.
    DecodeReaderBytes::new(file).read_to_end(&mut decoded).ok();
    String::from_utf8_lossy(&decoded).into_owned()
}
