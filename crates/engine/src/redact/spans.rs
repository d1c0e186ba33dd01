//! Turns overlapping hits into replacements.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use super::search::Hit;

pub type Replacement = (Range<usize>, String);

/// Sorts hits and keeps them apart. Those that overlap become one, named by the first and longest.
pub fn merge(mut hits: Vec<Hit>, text: &str) -> Vec<Hit> {
    hits.retain(|hit| !hit.range.is_empty());
    hits.sort_by_key(|hit| (hit.range.start, Reverse(hit.range.end), hit.kind.rank(), hit.value.len()));
    let mut merged: Vec<Hit> = Vec::new();
    let mut joined = BTreeSet::new();
    for hit in hits {
        let count = merged.len();
        match merged.last_mut() {
            Some(last) if hit.range.end <= last.range.end => {}
            Some(last) if hit.range.start < last.range.end => {
                last.range.end = hit.range.end;
                joined.insert(count - 1);
            }
            _ => merged.push(hit),
        }
    }
    for index in joined {
        merged[index].value = text[merged[index].range.clone()].into();
    }
    merged
}

/// Makes the replacements for a secret. One that lies in several pieces gets its placeholder in the first.
pub fn replacing(pieces: Vec<Range<usize>>, placeholder: &str) -> impl Iterator<Item = Replacement> {
    pieces.into_iter().zip(std::iter::once(placeholder.to_owned()).chain(std::iter::repeat(String::new())))
}

/// Applies replacements. Line breaks inside a replaced range stay, so that line numbers do.
pub fn replace(text: &str, mut replacements: Vec<Replacement>) -> String {
    replacements.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
    let mut out = String::with_capacity(text.len());
    let mut done = 0;
    for (range, placeholder) in replacements {
        if range.start >= done {
            out.push_str(&text[done..range.start]);
            out.push_str(&placeholder);
        }
        if range.end > done {
            out.extend(text[range.start.max(done)..range.end].matches('\n'));
            done = range.end;
        }
    }
    out.push_str(&text[done..]);
    out
}
