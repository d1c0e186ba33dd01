//! A passage in lower case and without white space, in which Terraform's sentences are found
//! however they were wrapped, joined or quoted.

use std::ops::Range;

use super::Passage;

/// A passage in which `Was null, but now` reads `wasnull,butnow`, with a map back to the original.
pub struct CompactText<'p> {
    pub passage: &'p Passage,
    text: String,
    /// For each run of kept text, its offset here and in the passage.
    runs: Vec<(u32, u32)>,
}

impl<'p> CompactText<'p> {
    pub fn new(passage: &'p Passage) -> Self {
        let mut text = String::with_capacity(passage.text().len());
        let mut runs = Vec::new();
        let mut at = 0;
        for run in passage.text().split(|c: char| c.is_ascii_whitespace() || c == '`') {
            if !run.is_empty() {
                runs.push((text.len() as u32, at as u32));
                text.push_str(run);
            }
            at += run.len() + 1;
        }
        text.make_ascii_lowercase();
        Self { passage, text, runs }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the offset in the passage of the byte at `at`.
    pub fn offset(&self, at: usize) -> usize {
        let run = self.runs.partition_point(|&(start, _)| start as usize <= at).saturating_sub(1);
        self.runs.get(run).map_or(0, |&(start, original)| original as usize + at - start as usize)
    }

    /// Returns the offset here of a byte of the passage that is not white space.
    pub fn position(&self, offset: usize) -> usize {
        let run = self.runs.partition_point(|&(_, original)| original as usize <= offset).saturating_sub(1);
        self.runs.get(run).map_or(0, |&(start, original)| start as usize + offset - original as usize)
    }

    /// Returns the range of the passage, without the white space at its ends.
    pub fn range(&self, range: Range<usize>) -> Range<usize> {
        let start = self.offset(range.start);
        start..if range.is_empty() { start } else { self.offset(range.end - 1) + 1 }
    }

    /// Returns the text of a range as the passage has it.
    pub fn original(&self, range: Range<usize>) -> &'p str {
        &self.passage.text()[self.range(range)]
    }

    /// Returns where the first of some phrases starts within a range.
    pub fn find(&self, range: Range<usize>, phrases: &[&str]) -> Option<usize> {
        phrases
            .iter()
            .filter_map(|phrase| self.text[range.clone()].find(phrase))
            .min()
            .map(|at| range.start + at)
    }

    /// Returns the range, shortened to at most `reach` bytes.
    pub fn head(&self, range: Range<usize>, reach: usize) -> Range<usize> {
        range.start..self.text.floor_char_boundary(range.start + reach).min(range.end)
    }
}
