//! Holds blank lines back, in flat memory, until it is known what follows them.
//!
//! A text that is blank throughout then never becomes a part, and a flood of empty lines meets the
//! size limit before any time is spent on searching it.

use super::text::{CHUNK_BYTES, count_line_feeds};

/// Blank lines past this size are only counted, and come back empty.
const MAX_KEPT_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct BlankLines {
    kept: String,
    /// How many empty lines follow `kept`.
    empty: u64,
}

impl BlankLines {
    /// Takes the lines if all of them are empty, and tells whether it did.
    pub fn hold_if_empty(&mut self, lines: &str) -> bool {
        let length = lines.len() as u64;
        let is_empty =
            lines.is_empty() || lines.starts_with('\n') && count_line_feeds(lines.as_bytes()) == length;
        if is_empty {
            self.empty += length;
        }
        is_empty
    }

    /// Takes the lines if they hold only white space, fences and quote marks, and tells whether it did.
    pub fn hold_if_blank(&mut self, lines: &str) -> bool {
        if !lines.bytes().all(|byte| byte.is_ascii_whitespace() || matches!(byte, b'`' | b'>' | 0)) {
            return false;
        }
        if self.empty + (self.kept.len() + lines.len()) as u64 <= MAX_KEPT_BYTES {
            self.kept.push_str(&"\n".repeat(std::mem::take(&mut self.empty) as usize));
            self.kept.push_str(lines);
        } else {
            self.empty += count_line_feeds(lines.as_bytes());
        }
        true
    }

    /// Gives back the next chunk of what is held.
    pub fn release_chunk(&mut self) -> Option<String> {
        if !self.kept.is_empty() {
            return Some(std::mem::take(&mut self.kept));
        }
        let count = self.empty.min(CHUNK_BYTES as u64);
        self.empty -= count;
        (count > 0).then(|| "\n".repeat(count as usize))
    }
}
