//! Undoes what happens to Terraform's output on its way into a report.
//!
//! Each stage rewrites the text of the one before and remembers where every byte came from, so
//! that a secret found in the normalized text can be removed from the original.

mod blocks;
mod cloudwatch;
mod curly_quotes;
mod embedded;
mod escapes;
mod frames;
mod hard_wraps;
mod layer;
mod log_fields;
mod log_head;
mod mapped;
mod markup;
mod prefixes;
mod pretty_records;
mod resource_changes;
mod runs;

use std::ops::Range;

use layer::Layer;

pub use blocks::{Block, Blocks, visible};
pub use escapes::{Quotes, percent_decode_into, unescape, unescape_into};
pub use layer::line_ranges;
pub use log_head::split_time;
pub use mapped::Mapped;
pub use resource_changes::ResourceChanges;
pub(crate) use runs::long_runs;

/// One line of normalized text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line {
    /// The line of the original on which it starts, counted from 1.
    pub number: u64,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Console output or prose.
    Plain,
    /// Inside a diagnostic's box.
    Boxed,
    /// The top or bottom of a box, or a code fence.
    Edge,
    /// A `TF_LOG` record, or its continuation.
    Log,
}

/// One step of normalizing. It gives `None` when it has nothing to undo.
type Stage = fn(&str, &[Line]) -> Option<Layer>;

/// The steps, in order. Damage nests in either order, so some stages run twice.
const STAGES: [Stage; 11] = [
    cloudwatch::json_messages,
    cloudwatch::csv_messages,
    curly_quotes::straighten,
    hard_wraps::rejoin,
    prefixes::strip,
    hard_wraps::rejoin,
    frames::strip,
    pretty_records::join,
    embedded::expand,
    frames::strip_boxes,
    markup::strip,
];
const SECOND_REJOIN: usize = 5;

/// A block with its damage undone.
pub struct Normalized {
    pub block: Block,
    layers: Vec<Layer>,
    lines: Vec<Line>,
    pub damage: Damage,
}

/// Which stages had something to undo in a block.
#[derive(Clone, Copy)]
pub struct Damage([bool; STAGES.len()]);

impl Damage {
    pub const UNKNOWN: Self = Self([true; STAGES.len()]);
}

impl Normalized {
    /// Normalizes a block. `known` skips the stages that had nothing to undo in this very block before.
    pub fn new(block: Block, known: Damage) -> Self {
        let lines = (block.first_line..)
            .take(block.line_count)
            .map(|number| Line { number, origin: Origin::Plain })
            .collect();
        let mut normalized = Self { block, layers: Vec::new(), lines, damage: Damage([false; _]) };
        if normalized.block.is_blank() {
            return normalized;
        }
        for (index, stage) in STAGES.iter().enumerate().filter(|&(index, _)| known.0[index]) {
            let is_repeat = index == SECOND_REJOIN && normalized.layers.is_empty();
            if !is_repeat && let Some(mut layer) = stage(normalized.text(), &normalized.lines) {
                normalized.damage.0[index] = true;
                normalized.lines = std::mem::take(&mut layer.lines);
                normalized.layers.push(layer);
            }
        }
        normalized
    }

    pub fn text(&self) -> &str {
        self.layers.last().map_or(&self.block.text, |layer| layer.kept.text())
    }

    pub fn into_lines(self) -> Vec<Line> {
        self.lines
    }

    /// Returns the pieces of the original that a range of [`Self::text`] was made from.
    pub fn sources(&self, range: Range<usize>) -> Vec<Range<usize>> {
        trace_back(&self.layers, vec![range])
    }

    /// Widens a range to the whole value of the log field that it lies in, if that has several lines.
    ///
    /// A log puts `  | ` before each of those lines, which only the original still shows.
    pub fn widen_to_log_field(&self, range: Range<usize>) -> Range<usize> {
        let text = self.text();
        let is_continued = |line_start: usize| {
            let sources = self.sources(line_start..line_start + 1);
            sources.first().is_some_and(|source| {
                let lead = &self.block.text.as_bytes()[..source.start];
                lead.ends_with(b"  | ") || lead.ends_with(b"  |")
            })
        };
        let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |end| end + 1);
        let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |end| at + end);

        let mut start = line_start(range.start);
        if !is_continued(start) {
            return range;
        }
        while start > 0 && is_continued(line_start(start - 1)) {
            start = line_start(start - 1);
        }
        let mut end = line_end(range.end);
        while end + 1 < text.len() && is_continued(end + 1) {
            end = line_end(end + 1);
        }
        start..end
    }

    /// Returns what the stages took out that could hold a secret: prefixes, link targets, log fields.
    pub fn asides(&self) -> impl Iterator<Item = Aside<'_>> {
        self.layers
            .iter()
            .enumerate()
            .map(|(index, layer)| Aside { mapped: &layer.aside, earlier: &self.layers[..index] })
    }
}

pub struct Aside<'a> {
    mapped: &'a Mapped,
    earlier: &'a [Layer],
}

impl Aside<'_> {
    pub fn text(&self) -> &str {
        self.mapped.text()
    }

    pub fn sources(&self, range: Range<usize>) -> Vec<Range<usize>> {
        trace_back(self.earlier, self.mapped.sources(range))
    }
}

fn trace_back(layers: &[Layer], ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    layers.iter().rev().fold(ranges, |ranges, layer| {
        ranges.into_iter().flat_map(|range| layer.kept.sources(range)).collect()
    })
}
