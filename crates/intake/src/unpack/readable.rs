//! Refuses what does not come out of decoding as text. No other encoding is ever tried.

use tftriage_engine::normalize::split_time;

use crate::IntakeError;

const SAMPLE_CHARACTERS: usize = 4096;
/// Chinese and Japanese have single characters whose two bytes are both ASCII, but no such runs.
const MISREAD_RUN: usize = 16;

pub struct TextCheck {
    is_utf16: bool,
    is_first_chunk: bool,
}

impl TextCheck {
    /// Starts the check of a file with these first bytes.
    pub fn new(head: &[u8]) -> Self {
        Self { is_utf16: matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]), is_first_chunk: true }
    }

    /// Checks the next lines of the file.
    pub fn check(&mut self, lines: &str) -> Result<(), IntakeError> {
        if std::mem::take(&mut self.is_first_chunk) && is_binary(lines) {
            return Err(IntakeError::Binary);
        }
        if self.is_utf16 && has_misread_bytes(lines) {
            return Err(IntakeError::MixedEncodings);
        }
        Ok(())
    }
}

/// Whether a file is not text. A few invalid bytes or NULs are damage; many are another kind of file.
fn is_binary(start: &str) -> bool {
    // A provider may log a binary body as it is, however large.
    let [time, _] = split_time(start);
    if !time.is_empty() {
        return false;
    }
    let sample = start.chars().take(SAMPLE_CHARACTERS);
    let is_odd = |c: &char| {
        *c == char::REPLACEMENT_CHARACTER || c.is_ascii_control() && !c.is_whitespace() && *c != '\x1b'
    };
    let (length, odd) = (sample.clone().count(), sample.filter(is_odd).count());
    odd * 5 > length
}

/// Whether ASCII text was decoded as UTF-16. That gives valid characters, which hide its secrets from
/// the redactor and can be turned back by anyone.
fn has_misread_bytes(text: &str) -> bool {
    let is_ascii_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    // A rule of box-drawing characters or dashes repeats one character, which words do not.
    let mut run = 0;
    let mut previous = 0;
    for unit in text.encode_utf16() {
        if !unit.to_le_bytes().iter().all(is_ascii_text) {
            run = 0;
        } else if unit != previous {
            run += 1;
        }
        if run == MISREAD_RUN {
            return true;
        }
        previous = unit;
    }
    false
}
