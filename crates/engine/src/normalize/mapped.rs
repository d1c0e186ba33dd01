//! Text rewritten from a source, with the way back.

use std::ops::Range;

#[derive(Default)]
pub struct Mapped {
    text: String,
    pieces: Vec<Piece>,
}

/// The text from `at` to the next piece stands for `source`.
struct Piece {
    at: usize,
    source: Range<usize>,
}

impl Mapped {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), pieces: Vec::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Copies a range of the source.
    pub fn keep(&mut self, source: &str, range: Range<usize>) {
        let end = self.text.len();
        match self.pieces.last_mut() {
            Some(last) if last.source.end == range.start && last.source.len() == end - last.at => {
                last.source.end = range.end;
                self.text.push_str(&source[range]);
            }
            _ => self.put(&source[range.clone()], range),
        }
    }

    /// Writes `text` in place of a range of the source.
    pub fn put(&mut self, text: &str, source: Range<usize>) {
        if !text.is_empty() {
            self.pieces.push(Piece { at: self.text.len(), source });
            self.text.push_str(text);
        }
    }

    /// Returns the ranges of the source that `range` was made from, in order.
    pub fn sources(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let first = self.pieces.partition_point(|piece| piece.at <= range.start).saturating_sub(1);
        let mut sources: Vec<Range<usize>> = Vec::new();
        for (index, piece) in self.pieces.iter().enumerate().skip(first) {
            if piece.at >= range.end {
                break;
            }
            let end = self.pieces.get(index + 1).map_or(self.text.len(), |next| next.at);
            let mut source = piece.source.clone();
            if source.len() == end - piece.at {
                source.start += range.start.saturating_sub(piece.at);
                source.end -= end.saturating_sub(range.end);
            }
            match sources.last_mut() {
                Some(last) if last.end == source.start => last.end = source.end,
                _ if source.is_empty() => {}
                _ => sources.push(source),
            }
        }
        sources
    }
}
