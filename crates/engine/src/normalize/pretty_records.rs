//! Puts each record of `-json` or `TF_LOG=json` output back on one line, after `jq .` or the like
//! has spread it over many.

use std::ops::Range;

use super::Line;
use super::layer::{Layer, line_ranges};

/// Terraform itself writes no space after the colon.
const SPACED_KEY: &[u8] = b"\"@level\": ";
/// A record's keys are sorted, and only a log's records have a caller.
const FIRST_KEYS: [&str; 2] = ["\"@level\":", "\"@caller\":"];

pub fn join(text: &str, lines: &[Line]) -> Option<Layer> {
    memchr::memmem::find(text.as_bytes(), SPACED_KEY)?;
    let ranges: Vec<_> = line_ranges(text).take(lines.len()).collect();
    let mut layer = Layer::for_text(text);
    let mut has_joined = false;
    let mut index = 0;
    while index < ranges.len() {
        let length = record_length(text, &ranges[index..]);
        let taken = &ranges[index..index + length.unwrap_or(1)];
        if length.is_some() {
            keep_record(&mut layer, text, taken);
            has_joined = true;
        } else {
            layer.kept.keep(text, taken[0].clone());
        }
        layer.end_line(text, taken[taken.len() - 1].end, lines[index]);
        index += taken.len();
    }
    has_joined.then_some(layer)
}

/// Returns how many lines the record takes that opens on the first of these, if one does. It may be cut
/// short.
fn record_length(text: &str, ranges: &[Range<usize>]) -> Option<usize> {
    let mut contents = ranges.iter().map(|range| text[range.clone()].trim_ascii()).peekable();
    let (opening, first_field) = (contents.next()?, contents.peek()?);
    if !opening.ends_with('{') || !FIRST_KEYS.iter().any(|key| first_field.starts_with(key)) {
        return None;
    }
    let (mut length, mut depth) = (1, 1);
    for content in contents.take_while(|content| is_json_line(content)) {
        length += 1;
        depth += usize::from(content.ends_with(['{', '[']));
        depth -= usize::from(content.starts_with(['}', ']']));
        if depth == 0 {
            break;
        }
    }
    Some(length)
}

fn is_json_line(content: &str) -> bool {
    let value = content.trim_end_matches(',');
    // A redacted number is a placeholder.
    value.starts_with(['"', '{', '}', '[', ']', '«'])
        || matches!(value, "true" | "false" | "null")
        || value.parse::<f64>().is_ok()
}

/// Keeps a record without its white space. It may be an element of a list, or the value of a field.
fn keep_record(layer: &mut Layer, text: &str, ranges: &[Range<usize>]) {
    let brace = trimmed(text, ranges[0].clone()).end - 1;
    layer.set_aside(text, ranges[0].start..brace);
    layer.kept.keep(text, brace..brace + 1);
    for (index, range) in ranges.iter().enumerate().skip(1) {
        let mut content = trimmed(text, range.clone());
        if index == ranges.len() - 1 && text[content.clone()].ends_with("},") {
            content.end -= 1;
        }
        let value = content.start + key_length(&text[content.clone()]);
        layer.kept.keep(text, content.start..value);
        layer.kept.keep(text, trimmed(text, value..content.end));
    }
}

/// Returns the length of the key that a line starts with, with its colon, or 0.
fn key_length(content: &str) -> usize {
    let key = content.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    match key {
        Some((name, rest)) if rest.starts_with(':') && !name.ends_with('\\') => name.len() + "\"\":".len(),
        _ => 0,
    }
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_ascii_start().len();
    start..start + text[range].trim_ascii().len()
}
