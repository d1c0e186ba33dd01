//! Cuts a stream of text into blocks that can be normalized and redacted on their own.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::layer::line_ranges;
use super::log_head;

/// Past this size a block ends before the next record of Terraform's own log.
const PREFERRED_BYTES: usize = 256 << 10;
/// Past this, before any line that is not indented, which keeps a JSON document whole.
const LARGE_BYTES: usize = 2 << 20;
const MAX_BYTES: usize = 32 << 20;
/// A short line costs many times its length in memory, so this many lines count as large too.
const LARGE_LINES: usize = 30_000;
const MAX_LINES: usize = 100_000;
/// A block that reaches `MAX_LINES` ends before the least indented of its last so many lines.
const LAST_LINES: usize = 100;
/// About what normalizing keeps for each line, apart from its text.
const BYTES_PER_LINE: usize = 40;
/// Lines are checked for colour this many bytes at a time, so that one odd line slows few others.
const CHECKED_BYTES: usize = 2048;

/// Terminal sequences, also those whose escape byte was lost or shown, and control characters.
static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)",
        r"|(?:\\u001[bB]|\\x1[bB]|\\033|\\e|\^\[|[\u{FFFD}␛←])\[[0-9;]*m",
        r"|\[(?:[0-4]|[349][0-9])(?:;[0-9]{1,3})*m(?P<after>\])?",
        r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u{80}\u{9b}\u{200B}\u{FEFF}\u{202A}-\u{202E}\u{2066}-\u{2069}]",
    ))
    .expect("a valid pattern")
});

/// Whole lines, free of colour and control characters, with `\n` as the line ending.
#[derive(Clone)]
pub struct Block {
    pub text: String,
    pub first_line: u64,
    pub line_count: usize,
}

impl Block {
    /// About how many bytes one copy of the block takes while it is searched.
    pub fn weight(&self) -> usize {
        self.text.len() + BYTES_PER_LINE * self.line_count
    }

    pub(super) fn is_blank(&self) -> bool {
        self.text.len() == self.line_count && self.text.ends_with('\n')
    }
}

#[derive(Default)]
pub struct Blocks {
    pending: String,
    /// Where the next block starts in `pending`.
    start: usize,
    /// How many bytes of the next block hold no place to cut, and how many lines end in them.
    bytes_passed: usize,
    lines_passed: usize,
    lines_done: u64,
}

impl Blocks {
    /// Adds text, which must consist of whole lines.
    pub fn push(&mut self, lines: &str) {
        self.pending.drain(..std::mem::take(&mut self.start));
        let mut rest = lines;
        while !rest.is_empty() {
            let beyond =
                rest.as_bytes().get(CHECKED_BYTES..).and_then(|beyond| memchr::memchr(b'\n', beyond));
            let (some, others) = rest.split_at(beyond.map_or(rest.len(), |end| CHECKED_BYTES + end + 1));
            if is_plain(some) {
                self.pending.push_str(some);
            } else {
                let lines = some.split_inclusive('\n');
                self.pending.extend(
                    lines.map(|line| if is_plain(line) { Cow::Borrowed(line) } else { visible(line).into() }),
                );
            }
            rest = others;
        }
    }

    /// Returns the next block, once enough text has arrived to end one.
    pub fn next_full(&mut self) -> Option<Block> {
        let text = &self.pending[self.start..];
        // The last line feed is left for later, since the line after it decides.
        let searched = &text.as_bytes()[..text.len().checked_sub(1)?];
        for offset in memchr::memchr_iter(b'\n', &searched[self.bytes_passed..]) {
            let length = self.bytes_passed + offset + 1;
            self.lines_passed += 1;
            if may_cut(length, self.lines_passed, &text[length..]) {
                return Some(self.take(length, self.lines_passed));
            }
            if self.lines_passed == MAX_LINES {
                let (length, lines_left) = least_indented(text, length);
                return Some(self.take(length, MAX_LINES - lines_left));
            }
        }
        self.bytes_passed = searched.len();
        None
    }

    /// Returns the last block, once the text has ended.
    pub fn rest(&mut self) -> Option<Block> {
        let text = &self.pending[self.start..];
        if text.is_empty() {
            return None;
        }
        Some(self.take(text.len(), line_ranges(text).count()))
    }

    fn take(&mut self, length: usize, line_count: usize) -> Block {
        let text = self.pending[self.start..self.start + length].to_owned();
        let first_line = self.lines_done + 1;
        self.start += length;
        self.lines_done += line_count as u64;
        (self.bytes_passed, self.lines_passed) = (0, 0);
        Block { text, first_line, line_count }
    }
}

/// Whether a block of so many bytes and lines may end before the text `next`.
fn may_cut(bytes: usize, lines: usize, next: &str) -> bool {
    if bytes >= MAX_BYTES {
        true
    } else if bytes >= LARGE_BYTES || lines >= LARGE_LINES {
        !next.starts_with([' ', '\t', '}', ']', '│'])
    } else if bytes > PREFERRED_BYTES {
        next.starts_with("{\"@") || log_head::parse(next).is_some_and(|head| head.plugin.is_none())
    } else {
        false
    }
}

/// Finds the outermost line shortly before `end`, so that a cut there leaves small JSON objects whole.
/// Returns its start, and how many lines lie between that and `end`.
fn least_indented(text: &str, end: usize) -> (usize, usize) {
    let starts = memchr::memrchr_iter(b'\n', &text.as_bytes()[..end]).map(|at| at + 1);
    let candidates = starts.take(LAST_LINES).zip(0..).filter_map(|(start, lines_left)| {
        let content = text[start..].trim_start_matches([' ', '\t']);
        let indentation = text.len() - start - content.len();
        (!content.starts_with(['}', ']'])).then_some((indentation, (start, lines_left)))
    });
    candidates.min_by_key(|&(indentation, _)| indentation).map_or((end, 0), |(_, cut)| cut)
}

/// Whether a text is plain ASCII without colour. Most lines are, and these checks are much quicker than the
/// pattern.
fn is_plain(text: &str) -> bool {
    let bytes = text.as_bytes();
    let odd_bytes = bytes.chunks(4096).any(|chunk| {
        chunk.iter().fold(false, |odd, &byte| {
            odd | (byte >= 0x7f) | ((byte < b' ') & (byte != b'\n') & (byte != b'\t'))
        })
    });
    let lost_colour = || {
        memchr::memchr_iter(b'[', bytes).any(|at| {
            bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
                && bytes[at..].iter().take(4).any(|byte| b"m;".contains(byte))
        })
    };
    !odd_bytes && !lost_colour()
}

/// Returns the text without colour and control characters, with `\n` as the line ending.
pub fn visible(text: &str) -> String {
    // `[30m]` is a duration in a query, not a colour.
    let plain = INVISIBLE.replace_all(text, |found: &regex::Captures<'_>| {
        found.name("after").map_or_else(String::new, |_| found[0].to_owned())
    });
    let unix = plain.replace("\r\r\n", "\n").replace("\r\n", "\n");
    unix.replace('\r', "\n").replace('\u{A0}', " ")
}
