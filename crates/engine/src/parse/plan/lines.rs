//! Splits a printed plan into lines: marker, body and trailing comment, rejoined where they were wrapped.

use std::iter::Peekable;
use std::str::Lines;

/// The most lines that are rejoined, so that a string left open cannot take the rest of the plan with it.
const MAX_WRAPPED_LINES: usize = 30;

/// The sign before a line: `+`, `-` or `~`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    Add,
    Remove,
    Change,
    None,
}

pub struct PlanLine {
    pub marker: Marker,
    /// The line without its marker, comment and trailing comma.
    pub body: String,
    pub forces_replacement: bool,
}

pub struct PlanLines<'t> {
    lines: Peekable<Lines<'t>>,
}

impl<'t> PlanLines<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { lines: text.lines().peekable() }
    }

    /// Reads a heredoc, and returns its text before and after the change, and any value that replaces it.
    pub fn heredoc(&mut self) -> (String, String, Option<&'t str>) {
        let mut lines = Vec::new();
        let mut closer = None;
        for line in self.lines.by_ref() {
            if line.trim_start().starts_with("EOT") {
                closer = Some(line);
                break;
            }
            lines.push(line);
        }
        let indentation = |line: &str| line.len() - line.trim_ascii_start().len();
        // Content stands four columns in from the closer, and its marker two.
        let column = closer.map_or(usize::MAX - 4, indentation) + 4;
        let (mut before, mut after) = (String::new(), String::new());
        for line in lines {
            let (marker, _) = split_marker(line.trim_ascii_start());
            let marker = if indentation(line) < column { marker } else { Marker::None };
            let start =
                if marker == Marker::None { indentation(line).min(column) } else { indentation(line) + 2 };
            let content = line.get(start..).unwrap_or_default();
            for (side, left_out) in [(&mut before, Marker::Add), (&mut after, Marker::Remove)] {
                if marker != left_out {
                    side.extend([content, "\n"]);
                }
            }
        }
        let replacement = closer
            .and_then(|closer| closer.split_once("->"))
            .map(|(_, value)| value.split('#').next().unwrap_or_default().trim());
        (before, after, replacement)
    }

    /// Returns the next line, with the lines that it was wrapped onto.
    fn logical_line(&mut self) -> Option<String> {
        let mut line = self.lines.next()?.trim().to_owned();
        for _ in 0..MAX_WRAPPED_LINES {
            let Some(next) = self.lines.peek().map(|next| next.trim()).filter(|next| !next.is_empty()) else {
                break;
            };
            let (body, comment) = split_outside_strings(&line, "#")
                .map_or((line.as_str(), None), |(body, comment)| (body, Some(comment.trim())));
            let is_open = match comment {
                Some(comment) => {
                    ["", "forces", "whitespace"].contains(&comment)
                        || comment.starts_with('(') && !comment.contains(')')
                }
                None => {
                    let in_phrase = body
                        .rsplit_once('(')
                        .is_some_and(|(_, phrase)| ["known", "known after", "sensitive"].contains(&phrase));
                    in_phrase
                        || body.ends_with('=')
                        || body.ends_with("->")
                        || matches!(body, "+" | "-" | "~")
                        || in_string(body)
                }
            };
            if !is_open
                && !["-> ", "= ", "# forces", "# whitespace"].iter().any(|start| next.starts_with(start))
                && !matches!(next, "->" | "=")
            {
                break;
            }
            line.extend([" ", next]);
            self.lines.next();
        }
        Some(line)
    }
}

impl Iterator for PlanLines<'_> {
    type Item = PlanLine;

    fn next(&mut self) -> Option<PlanLine> {
        loop {
            let line = self.logical_line()?;
            if line.starts_with("Plan: ") || line.starts_with("Changes to Outputs") {
                self.lines.by_ref().for_each(drop);
                return None;
            }
            // Some releases print the comment before the arrow too.
            let line = line.replace(" # forces replacement -> ", " -> ");
            let (marker, rest) = split_marker(&line);
            let (body, comment) = split_outside_strings(rest, "#").unwrap_or((rest, ""));
            let body = body.trim().trim_end_matches(',');
            if !body.is_empty() && !body.starts_with("...") {
                return Some(PlanLine {
                    marker,
                    body: body.to_owned(),
                    forces_replacement: comment.contains("forces replacement"),
                });
            }
        }
    }
}

/// Splits the marker off a line. Atlantis writes `!` for `~`.
fn split_marker(line: &str) -> (Marker, &str) {
    let marker = match line.as_bytes() {
        [_, next, ..] if !next.is_ascii_whitespace() => Marker::None,
        [b'+', ..] => Marker::Add,
        [b'-', ..] => Marker::Remove,
        [b'~' | b'!', ..] => Marker::Change,
        _ => Marker::None,
    };
    (marker, if marker == Marker::None { line } else { &line[1..] })
}

/// Returns each byte's offset, and whether a string is open before it.
fn string_states(text: &str) -> impl Iterator<Item = (usize, bool)> + '_ {
    let bytes = text.bytes().chain([b' ']).enumerate();
    bytes.scan((false, false), |(is_open, is_escaped), (at, byte)| {
        let was_open = *is_open;
        *is_open ^= byte == b'"' && !*is_escaped;
        *is_escaped = byte == b'\\' && !*is_escaped;
        Some((at, was_open))
    })
}

fn in_string(text: &str) -> bool {
    string_states(text).last().is_some_and(|(_, is_open)| is_open)
}

pub fn split_outside_strings<'t>(text: &'t str, separator: &str) -> Option<(&'t str, &'t str)> {
    let (at, _) = string_states(text)
        .find(|&(at, is_open)| !is_open && text.as_bytes()[at..].starts_with(separator.as_bytes()))?;
    Some((&text[..at], &text[at + separator.len()..]))
}
