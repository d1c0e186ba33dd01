//! Straightens the quotes that a word processor, a mail program or a chat has curled.
//!
//! A curly quote inside a value is content, and may be the very difference that an error is about. So
//! it stays where straight quotes or a heredoc enclose it. The redactor then sees the line both ways.

use std::ops::Range;

use super::layer::{Layer, line_ranges};
use super::{Line, Mapped, log_head};

/// The first two bytes of every curly quote in UTF-8.
const LEAD_BYTES: &[u8] = b"\xe2\x80";

pub fn straighten(text: &str, lines: &[Line]) -> Option<Layer> {
    memchr::memmem::find_iter(text.as_bytes(), LEAD_BYTES)
        .find_map(|at| text[at..].chars().next().and_then(straight))?;

    let mut layer = Layer::for_text(text);
    let mut enclosure = Enclosure::None;
    for (range, &line) in line_ranges(text).zip(lines) {
        let content = &text[range.clone()];
        enclosure = enclosure.before_line(content);
        let damaged = enclosure.damaged_quotes(content);
        keep_straightened(&mut layer.kept, text, range.clone(), &damaged);
        if !content.is_ascii() {
            let all: Vec<_> = content.char_indices().filter(|&(_, c)| straight(c).is_some()).collect();
            if all.len() > damaged.len() {
                keep_straightened(&mut layer.aside, text, range.clone(), &all);
                layer.aside.put("\n", range.end..range.end);
            }
        }
        layer.end_line(text, range.end, line);
    }
    Some(layer)
}

fn straight(character: char) -> Option<&'static str> {
    match character {
        '“' | '”' | '„' | '‟' => Some("\""),
        '‘' | '’' | '‚' | '‛' => Some("'"),
        _ => None,
    }
}

/// Copies a line with some of its quotes straightened. Their offsets count from the line's start.
fn keep_straightened(out: &mut Mapped, text: &str, line: Range<usize>, quotes: &[(usize, char)]) {
    let mut done = line.start;
    for &(offset, quote) in quotes {
        let at = line.start + offset;
        out.keep(text, done..at);
        done = at + quote.len_utf8();
        out.put(straight(quote).unwrap_or_default(), at..done);
    }
    out.keep(text, done..line.end);
}

/// What the text stands in at some point. Terraform wraps long values, so this outlasts a line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enclosure {
    None,
    StraightQuotes,
    CurlyQuotes,
    /// A string of several lines in a plan.
    Heredoc,
}

impl Enclosure {
    /// Ends a heredoc at its mark, and an unclosed string at a paragraph or a log record.
    fn before_line(self, line: &str) -> Self {
        let has_ended = match self {
            Self::None => false,
            Self::Heredoc => line.contains("EOT"),
            Self::StraightQuotes | Self::CurlyQuotes => {
                !line.contains(|c: char| c.is_ascii_graphic()) || log_head::parse(line).is_some()
            }
        };
        if has_ended { Self::None } else { self }
    }

    /// Reads a line, and returns those of its curly quotes that stand for straight ones.
    fn damaged_quotes(&mut self, line: &str) -> Vec<(usize, char)> {
        let mut damaged = Vec::new();
        if *self == Self::Heredoc {
            return damaged;
        }
        let has_straight_apostrophe = line.contains('\'');
        let mut is_escaped = false;
        for (at, character) in line.char_indices() {
            let is_damaged = match straight(character) {
                Some(_) if *self == Self::StraightQuotes => false,
                Some("'") => !has_straight_apostrophe,
                Some(_) => true,
                None => false,
            };
            if is_damaged {
                damaged.push((at, character));
            }
            let is_delimiter = character == '"' || is_damaged && straight(character) == Some("\"");
            if is_delimiter && !is_escaped {
                *self = match (*self, character) {
                    (Self::None, '"') => Self::StraightQuotes,
                    (Self::None, _) => Self::CurlyQuotes,
                    _ => Self::None,
                };
            }
            is_escaped = character == '\\' && !is_escaped;
        }
        if line.ends_with("<<-EOT") {
            *self = Self::Heredoc;
        }
        damaged
    }
}
