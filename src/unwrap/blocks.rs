//! Cuts a stream of text into blocks that can be unwrapped and redacted on their own.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::LazyLock;

use regex::Regex;

use super::layer::line_ranges;
use super::log_head;

/// Past this size a block ends before the next record of Terraform's own log.
const PREFERRED_BYTES: usize = 256 << 10;
/// Past this, before any line that is not indented, which keeps a JSON document whole.
const LARGE_BYTES: usize = 2 << 20;
const MAX_BYTES: usize = 32 << 20;
/// A short line costs many times its length in memory.
const MAX_LINES_PASSED: usize = 100_000;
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

#[derive(Default)]
pub struct Blocks {
    pending: String,
    /// No line of `pending` that starts before this offset is a place to cut.
    searched: usize,
    lines_passed: usize,
    lines_done: u64,
}

impl Blocks {
    /// Takes whole lines.
    pub fn push(&mut self, lines: &str) {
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

    /// The next block, once enough text has arrived to end one.
    pub fn next_full(&mut self) -> Option<Block> {
        let bytes = self.pending.as_bytes();
        let passed = Cell::new(self.lines_passed);
        let from = self.searched.max(PREFERRED_BYTES);
        let cut = memchr::memchr_iter(b'\n', bytes.get(from..)?)
            .map(|offset| from + offset + 1)
            .inspect(|_| passed.set(passed.get() + 1))
            .find(|&start| {
                start < bytes.len()
                    && (passed.get() > MAX_LINES_PASSED || may_cut_before(&self.pending, start))
            });
        self.lines_passed = passed.get();
        self.searched = bytes.len() - 1;
        Some(self.take(cut?))
    }

    /// What is left at the end of the text.
    pub fn rest(&mut self) -> Option<Block> {
        (!self.pending.is_empty()).then(|| self.take(self.pending.len()))
    }

    fn take(&mut self, length: usize) -> Block {
        let rest = self.pending.split_off(length);
        let text = std::mem::replace(&mut self.pending, rest);
        let line_count = line_ranges(&text).count();
        let first_line = self.lines_done + 1;
        self.lines_done += line_count as u64;
        (self.searched, self.lines_passed) = (0, 0);
        Block { text, first_line, line_count }
    }
}

fn may_cut_before(text: &str, start: usize) -> bool {
    let line = &text[start..];
    match start {
        MAX_BYTES.. => true,
        LARGE_BYTES.. => !line.starts_with([' ', '\t', '}', ']', '│']),
        _ => line.starts_with("{\"@") || log_head::parse(line).is_some_and(|head| head.plugin.is_none()),
    }
}

/// Most lines are plain ASCII, and these checks are much quicker than the pattern.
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

fn visible(text: &str) -> String {
    // `[30m]` is a duration in a query, not a colour.
    let plain = INVISIBLE.replace_all(text, |found: &regex::Captures<'_>| {
        found.name("after").map_or_else(String::new, |_| found[0].to_owned())
    });
    let unix = plain.replace("\r\r\n", "\n").replace("\r\n", "\n");
    unix.replace('\r', "\n").replace('\u{A0}', " ")
}
