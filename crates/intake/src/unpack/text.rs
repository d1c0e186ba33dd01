//! Bytes as whole lines of text.

use std::io::{self, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::long_plan::LongPlan;

pub const CHUNK_BYTES: usize = 256 << 10;
pub const MAX_LINE_BYTES: usize = 16 << 20;
const CUT_MARK: &str = " [tftriage cut this line at 16 MiB]";

/// A way in which the text that was read differs from the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// Bytes that are not UTF-8 text.
    UnreadableBytes,
    CutLine,
    /// A plan on one line, of which only the changes were kept.
    CutPlan,
}

pub struct Lines<R> {
    decoder: DecodeReaderBytes<R, Vec<u8>>,
    /// The start of a line whose end has not been read yet.
    pending: Vec<u8>,
    lines_read: u64,
    losses: Vec<(Loss, u64)>,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self {
            decoder: DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input),
            pending: Vec::new(),
            lines_read: 0,
            losses: Vec::new(),
        }
    }

    /// Returns each kind of loss so far, with the first line that suffered it.
    pub fn losses(&self) -> &[(Loss, u64)] {
        &self.losses
    }

    /// Returns some whole lines, or `None` at the end.
    pub fn next_chunk(&mut self) -> io::Result<Option<String>> {
        self.complete_first_line()?;
        let end = memchr::memrchr(b'\n', &self.pending).map_or(self.pending.len(), |last| last + 1);
        if end == 0 {
            return Ok(None);
        }
        let rest = self.pending.split_off(end);
        let lines = std::mem::replace(&mut self.pending, rest);

        let text = String::from_utf8(lines).unwrap_or_else(|error| {
            self.record(Loss::UnreadableBytes, &error.as_bytes()[..error.utf8_error().valid_up_to()]);
            String::from_utf8_lossy(error.as_bytes()).into_owned()
        });
        if let Some(at) = memchr::memchr(0, text.as_bytes()) {
            self.record(Loss::UnreadableBytes, &text.as_bytes()[..at]);
        }
        self.lines_read += count_line_feeds(text.as_bytes());
        Ok(Some(text))
    }

    /// Reads on until the pending line is whole, and cuts it if it is too long.
    fn complete_first_line(&mut self) -> io::Result<()> {
        loop {
            let start = self.pending.len();
            let is_end = self.read_more()? == 0;
            let line_end = memchr::memchr(b'\n', &self.pending[start..]).map(|offset| start + offset);
            if line_end.unwrap_or(self.pending.len()) > MAX_LINE_BYTES {
                return self.cut_first_line();
            }
            if is_end || line_end.is_some() {
                return Ok(());
            }
        }
    }

    fn cut_first_line(&mut self) -> io::Result<()> {
        let starts_character = |at: &usize| !(0x80..0xc0).contains(&self.pending[*at]);
        let cut = (MAX_LINE_BYTES - 3..=MAX_LINE_BYTES).rfind(starts_character).unwrap_or(MAX_LINE_BYTES);
        let rest = self.pending.split_off(cut);
        let mut line = std::mem::replace(&mut self.pending, rest);
        let mut plan = LongPlan::starting_with(&line);
        loop {
            let line_end = memchr::memchr(b'\n', &self.pending);
            let length = line_end.unwrap_or(self.pending.len());
            if let Some(plan) = &mut plan {
                plan.read(&self.pending[..length]);
            }
            self.pending.drain(..length);
            if line_end.is_some() || self.read_more()? == 0 {
                break;
            }
        }
        match plan.and_then(LongPlan::into_changes) {
            Some(changes) => {
                line = changes;
                self.record(Loss::CutPlan, b"");
            }
            None => self.record(Loss::CutLine, b""),
        }
        line.extend_from_slice(CUT_MARK.as_bytes());
        line.append(&mut self.pending);
        self.pending = line;
        Ok(())
    }

    fn read_more(&mut self) -> io::Result<usize> {
        self.pending.reserve(CHUNK_BYTES);
        self.decoder.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut self.pending)
    }

    /// Records a loss that follows `before` in the current chunk, unless its kind is known already.
    fn record(&mut self, loss: Loss, before: &[u8]) {
        if self.losses.iter().all(|&(known, _)| known != loss) {
            self.losses.push((loss, self.lines_read + count_line_feeds(before) + 1));
        }
    }
}

pub fn count_line_feeds(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// Returns a small file as text.
pub fn decode(file: &[u8]) -> String {
    let mut decoded = Vec::new();
    // Reading from memory cannot fail.
    DecodeReaderBytes::new(file).read_to_end(&mut decoded).ok();
    String::from_utf8_lossy(&decoded).into_owned()
}
