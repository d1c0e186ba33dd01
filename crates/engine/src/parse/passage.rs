//! A stretch of redacted, normalized text that knows its line numbers.

use std::ops::Range;

use crate::model::analysis::Evidence;
use crate::normalize::{Line, Origin};
use crate::tokenize;

const MAX_EVIDENCE_BYTES: usize = 300;

/// The lines of a part that are parsed together.
#[derive(Default)]
pub struct Passage {
    text: String,
    /// Each line with its offset.
    lines: Vec<(usize, Line)>,
}

impl Passage {
    /// Adds text that stands on one line of the original.
    pub fn push(&mut self, text: &str, line: Line) {
        for piece in text.split('\n') {
            self.lines.push((self.text.len(), line));
            self.text.push_str(piece);
            self.text.push('\n');
        }
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns each line's offset, text and origin.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str, Origin)> {
        self.lines.iter().zip(self.text.split('\n')).map(|(&(at, line), text)| (at, text, line.origin))
    }

    fn entry(&self, at: usize) -> Option<&(usize, Line)> {
        self.lines.get(self.lines.partition_point(|&(start, _)| start <= at).saturating_sub(1))
    }

    pub fn is_log(&self, at: usize) -> bool {
        self.entry(at).is_some_and(|(_, line)| line.origin == Origin::Log)
    }

    /// Returns at most `reach` bytes of the line that holds `at`, up to there.
    pub fn line_before(&self, at: usize, reach: usize) -> &str {
        let start = self.entry(at).map_or(0, |&(start, _)| start).max(at.saturating_sub(reach));
        &self.text[self.text.ceil_char_boundary(start)..at]
    }

    /// Returns evidence that quotes the start of a range.
    pub fn quote(&self, range: Range<usize>) -> Evidence {
        let text = self.text[range.clone()].trim_start();
        self.remark(range.end - text.len(), tokenize::excerpt(text, MAX_EVIDENCE_BYTES))
    }

    /// Returns evidence in the analyser's own words, about the line that holds `at`.
    pub fn remark(&self, at: usize, text: String) -> Evidence {
        Evidence { part: 0, line: self.entry(at).map_or(1, |(_, line)| line.number), text }
    }
}
