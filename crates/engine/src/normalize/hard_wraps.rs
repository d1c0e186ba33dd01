//! Rejoins lines that a terminal broke at its right edge, which may be inside a word.

use std::collections::BTreeMap;
use std::ops::Range;

use super::layer::{Layer, line_ranges};
use super::prefixes::same_first_word;
use super::{Line, frames, log_head};

const WIDTHS: Range<usize> = 30..400;
/// Wrapping at spaces leaves many lines this close to the edge; a terminal leaves few.
const NEAR: usize = 8;

pub fn rejoin(text: &str, lines: &[Line]) -> Option<Layer> {
    let ranges: Vec<_> = line_ranges(text).collect();
    let width = terminal_width(text, &ranges)?;
    let mut layer = Layer::for_text(text);
    let mut opener: Option<usize> = None;
    for (index, range) in ranges.iter().enumerate().take(lines.len()) {
        let first = *opener.get_or_insert(index);
        layer.kept.keep(text, range.clone());
        let this = &text[range.clone()];
        let continues = this.chars().count() == width
            && ranges
                .get(index + 1)
                .is_some_and(|next| may_continue(&text[ranges[first].clone()], &text[next.clone()]));
        if !continues {
            layer.end_line(text, range.end, lines[first]);
            opener = None;
        }
    }
    Some(layer)
}

fn terminal_width(text: &str, ranges: &[Range<usize>]) -> Option<usize> {
    #[derive(Default)]
    struct Tally {
        at_edge: usize,
        near_edge: usize,
    }
    let mut tallies: BTreeMap<usize, Tally> = BTreeMap::new();
    for paragraph in ranges.split(Range::is_empty) {
        if paragraph.iter().any(|range| range.len() > 3 * WIDTHS.end) {
            continue;
        }
        let columns = |line: &str| if line.is_ascii() { line.len() } else { line.chars().count() };
        let lengths: Vec<_> = paragraph.iter().map(|range| columns(&text[range.clone()])).collect();
        let Some(&width) = lengths.iter().max().filter(|width| WIDTHS.contains(width)) else {
            continue;
        };
        let tally = tallies.entry(width).or_default();
        for (pair, &length) in paragraph.windows(2).zip(&lengths) {
            if length + NEAR > width && may_continue(&text[pair[0].clone()], &text[pair[1].clone()]) {
                // An indented or marked line is one of its own, and as long as the other by chance.
                let next = &text[pair[1].clone()];
                let starts_afresh =
                    ["  ", "+ ", "- ", "~ ", "# "].iter().any(|start| next.starts_with(start));
                *(if length == width && !starts_afresh {
                    &mut tally.at_edge
                } else {
                    &mut tally.near_edge
                }) += 1;
            }
        }
    }
    let (&width, best) = tallies.iter().max_by_key(|(_, tally)| tally.at_edge)?;
    let nearby: usize = tallies
        .range(width - NEAR..width + NEAR)
        .map(|(&other, tally)| tally.near_edge + if other == width { 0 } else { tally.at_edge })
        .sum();
    (best.at_edge >= 2 + 2 * nearby).then_some(width)
}

/// Whether a line may go on in the next. Lines that start alike are a table or a prefixed log, however equal
/// their lengths.
fn may_continue(line: &str, next: &str) -> bool {
    !next.is_empty()
        && !same_first_word(line, next)
        && !next.starts_with("Error: ")
        && !next.split_once('=').is_some_and(|(name, _)| {
            name.contains('_') && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        })
        && !frames::starts_with_box(next)
        && log_head::parse(next).is_none()
}
