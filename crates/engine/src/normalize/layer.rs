//! The output of one normalizing stage.

use std::ops::Range;

use super::{Line, Mapped};

pub struct Layer {
    pub kept: Mapped,
    pub aside: Mapped,
    /// One entry for each line of `kept`.
    pub lines: Vec<Line>,
}

impl Layer {
    pub fn for_text(text: &str) -> Self {
        Self { kept: Mapped::with_capacity(text.len()), aside: Mapped::default(), lines: Vec::new() }
    }

    /// Leaves a range out of the text, but not out of the redactor's sight.
    pub fn set_aside(&mut self, source: &str, range: Range<usize>) {
        if !range.is_empty() {
            let end = range.end;
            self.aside.keep(source, range);
            self.aside.put("\n", end..end);
        }
    }

    /// Closes the line of the source that ends at `end`.
    pub fn end_line(&mut self, source: &str, end: usize, line: Line) {
        if end < source.len() {
            self.kept.keep(source, end..end + 1);
        }
        self.lines.push(line);
    }
}

/// Returns the range of each line, without its line feed.
pub fn line_ranges(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    let unterminated = (!text.ends_with('\n')).then_some(text.len());
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain(unterminated).map(move |end| {
        let range = start..end;
        start = end + 1;
        range
    })
}
