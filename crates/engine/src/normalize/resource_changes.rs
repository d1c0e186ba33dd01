//! Picks the updates and replacements out of a `show -json` plan that comes in pieces.
//!
//! It follows only brackets and strings, so the plan's size, layout and order of keys do not matter.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// A larger change is passed over.
const MAX_CHANGE_BYTES: usize = 16 << 20;
const LIST_KEY: &[u8] = b"\"resource_changes\"";

/// An update, or the two actions of a replacement.
static UPDATE_OR_REPLACEMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)"actions"\s*:\s*\[\s*(?:"update"|"[a-z]+"\s*,)"#).expect("a valid pattern")
});

#[derive(Default)]
pub struct ResourceChanges {
    is_in_list: bool,
    /// The open brackets of the current change. It is 0 between changes.
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    change: Vec<u8>,
}

impl ResourceChanges {
    /// Reads the next piece, which must end at a line's end or a comma. `take` gets each change that
    /// ends in it, with the offset of its start, or 0 if that lies in an earlier piece.
    pub fn read(&mut self, piece: &[u8], mut take: impl FnMut(usize, &[u8])) {
        let mut done = 0;
        for key in memchr::memmem::find_iter(piece, LIST_KEY) {
            let value = piece[key + LIST_KEY.len()..].trim_ascii_start().strip_prefix(b":");
            let Some(list) = value.and_then(|value| value.trim_ascii_start().strip_prefix(b"[")) else {
                continue;
            };
            self.read_list(&piece[..key], done, &mut take);
            // The plan before this one may have been cut short.
            *self = Self { is_in_list: true, ..Self::default() };
            done = piece.len() - list.len();
        }
        self.read_list(piece, done, &mut take);
    }

    fn read_list(&mut self, piece: &[u8], from: usize, take: &mut impl FnMut(usize, &[u8])) {
        let mut start = 0;
        for (at, &byte) in piece.iter().enumerate().skip(from) {
            if !self.is_in_list {
                return;
            }
            if self.depth == 0 {
                if byte != b'{' {
                    self.is_in_list = byte == b',' || byte.is_ascii_whitespace();
                    continue;
                }
                start = at;
                self.change.clear();
            }
            self.read_byte(byte);
            if self.depth == 0
                && self.change.len() < MAX_CHANGE_BYTES
                && UPDATE_OR_REPLACEMENT.is_match(&self.change)
            {
                take(start, &self.change);
            }
        }
    }

    fn read_byte(&mut self, byte: u8) {
        if self.change.len() < MAX_CHANGE_BYTES {
            match byte {
                // Unwrapping may have turned an escape or a tag in a value into a line break.
                b'\n' if self.is_in_string => self.change.extend_from_slice(b"\\n"),
                _ => self.change.push(byte),
            }
        }
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.is_in_string = !self.is_in_string,
            b'\\' if self.is_in_string => self.is_escaped = true,
            _ if self.is_in_string => {}
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth -= 1,
            _ => {}
        }
    }
}
