//! Strips what stands around a line: boxes, quotes, code fences and the heads of log records.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::layer::{Layer, line_ranges};
use super::log_head::{self, LogHead};
use super::{Line, Origin, log_fields};

/// Each also as it looks after being read as Windows-1252, Latin-1 or code page 437.
pub const BARS: [&str; 6] = ["│", "â”‚", "â\u{94}\u{82}", "Γöé", "┃", "¦"];
const EDGES: [&str; 10] = ["╷", "╵", "┌", "└", "â•·", "â•µ", "â\u{95}·", "â\u{95}µ", "Γò╖", "Γò╡"];
/// No real log record starts like this, so a head before it is a wrapper's.
const CONSOLE_OPENERS: [&str; 5] =
    ["Error: ", "When applying", "When expanding", "Terraform Version: ", "goroutine "];

pub fn starts_with_box(line: &str) -> bool {
    line.as_bytes().first().is_some_and(|byte| !byte.is_ascii())
        && BARS.iter().chain(&EDGES).any(|mark| line.starts_with(mark))
}

pub fn strip(text: &str, lines: &[Line]) -> Option<Layer> {
    let mut records: Vec<Record> = line_ranges(text)
        .map(|range| {
            let start = range.start + frame(&text[range.clone()]).0;
            let head = log_head::parse(&text[start..range.end]);
            Record { range, start, head, origin: Origin::Plain }
        })
        .collect();
    mark_logs(text, &mut records);

    let mut layer = Layer::for_text(text);
    let mut plugins = FxHashSet::default();
    for (record, &line) in records.iter().zip(lines) {
        let end = record.range.end;
        if let Some(head) = record.head.as_ref().filter(|head| {
            record.start > record.range.start || !head.has_plain_time(&text[record.start..end])
        }) {
            layer.set_aside(text, record.range.start..record.start + head.end);
        }
        let origin = match (&record.head, record.origin) {
            (Some(head), Origin::Log) => {
                let message = record.start + head.end;
                // The analysis needs a plugin's name once, for its version, and again if it crashes.
                let name =
                    head.plugin.as_ref().map(|name| record.start + name.start..record.start + name.end);
                let needed =
                    name.filter(|name| plugins.insert(&text[name.clone()]) || is_crash(&text[message..end]));
                let kept_end = match head.plugin {
                    Some(_) => message + log_fields::without_sdk_fields(&text[message..end]).len(),
                    None => end,
                };
                layer.kept.keep(text, needed.map_or(message, |name| name.start)..kept_end);
                Origin::Log
            }
            (None, Origin::Log) => {
                layer.kept.keep(text, record.start..end);
                Origin::Log
            }
            (Some(head), _) => keep_unframed(&mut layer, text, record.start + head.end..end, line),
            (None, _) => keep_unframed(&mut layer, text, record.range.clone(), line),
        };
        layer.end_line(text, end, Line { origin, ..line });
    }
    Some(layer)
}

/// Strips the boxes that come to light only once an embedded message is expanded.
pub fn strip_boxes(text: &str, lines: &[Line]) -> Option<Layer> {
    let framed = |(range, line): (Range<usize>, &Line)| {
        line.origin == Origin::Plain && frame(&text[range]).1 != Origin::Plain
    };
    if !line_ranges(text).zip(lines).any(framed) {
        return None;
    }
    let mut layer = Layer::for_text(text);
    for (range, &line) in line_ranges(text).zip(lines) {
        let mut origin = line.origin;
        if origin == Origin::Plain {
            origin = keep_unframed(&mut layer, text, range.clone(), line);
        } else {
            layer.kept.keep(text, range.clone());
        }
        layer.end_line(text, range.end, Line { origin, ..line });
    }
    Some(layer)
}

struct Record {
    range: Range<usize>,
    /// Where the text after any frame starts.
    start: usize,
    head: Option<LogHead>,
    origin: Origin,
}

fn mark_logs(text: &str, records: &mut [Record]) {
    let level = |record: &Record| record.head.as_ref().map(|head| (head.level, head.plugin.is_some()));
    let mut in_record = false;
    for run in records.chunk_by_mut(|one, other| level(one) == level(other)) {
        let is_console = |record: &Record| {
            record.head.as_ref().is_some_and(|head| {
                let message = text[record.start + head.end..record.range.end].trim_ascii_start();
                let is_detail = matches!(head.level, "[TRACE]" | "[DEBUG]");
                head.plugin.is_none()
                    && (message.is_empty() && !is_detail
                        || starts_with_box(message)
                        || CONSOLE_OPENERS.iter().any(|opener| message.starts_with(opener)))
            })
        };
        let wrapped_console = run.iter().any(is_console);
        for record in run {
            in_record = match record.head {
                Some(_) => !wrapped_console,
                None => in_record && continues_record(&text[record.range.clone()]),
            };
            if in_record {
                record.origin = Origin::Log;
            }
        }
    }
}

/// Whether a line continues a log record, as multi-line fields and graph dumps do.
fn continues_record(line: &str) -> bool {
    let body = line.trim_ascii_start();
    let is_node =
        || [" - *", " - terraform.graphNode", " - tofu.graphNode"].iter().any(|mark| body.contains(mark));
    let is_field = || body.bytes().take_while(|&byte| byte != b' ').any(|byte| byte == b'=');
    body.starts_with("----") || line.starts_with("  ") && (body.starts_with('|') || is_node() || is_field())
}

fn is_crash(message: &str) -> bool {
    message.starts_with("panic: ") || message.starts_with("fatal error: ")
}

fn keep_unframed(layer: &mut Layer, text: &str, range: Range<usize>, line: Line) -> Origin {
    let (length, origin) = frame(&text[range.clone()]);
    let body = &text[range.start + length..range.end];
    let closed = BARS.iter().find_map(|bar| body.trim_ascii_end().strip_suffix(bar));
    let body = closed.map_or(body, str::trim_ascii_end);
    if text[range.start..range.start + length].bytes().any(|byte| byte.is_ascii_alphanumeric()) {
        layer.set_aside(text, range.start..range.start + length);
    }
    layer.kept.keep(text, range.start + length..range.start + length + body.len());
    if origin == Origin::Plain { line.origin } else { origin }
}

/// Returns the length of the frame at the start of a line, and what it shows the line to be.
fn frame(line: &str) -> (usize, Origin) {
    let mut rest = line;
    let mut origin = Origin::Plain;
    loop {
        let trimmed = rest.trim_ascii_start();
        let numbered = trimmed.trim_start_matches(|c: char| c.is_ascii_digit());
        let after = if starts_with_box(numbered) {
            let bar = BARS.iter().find_map(|bar| numbered.strip_prefix(bar));
            origin = if bar.is_some() { Origin::Boxed } else { Origin::Edge };
            bar.or_else(|| EDGES.iter().find_map(|edge| numbered.strip_prefix(edge)))
        } else if let Some(after) = trimmed.strip_prefix('|') {
            origin = Origin::Boxed;
            Some(after)
        } else if trimmed.starts_with("```") || trimmed.starts_with("~~~") {
            let after = trimmed.trim_start_matches(['`', '~']);
            let is_language =
                after.trim_ascii().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
            if is_language {
                return (line.len(), Origin::Edge);
            }
            Some(after)
        } else {
            let opens_code = |after: &&str| {
                starts_with_box(after) || after.starts_with("panic: ") || after.starts_with("Error")
            };
            trimmed.strip_prefix('>').or_else(|| trimmed.strip_prefix('`').filter(opens_code))
        };
        match after {
            Some(after) => rest = after.strip_prefix(' ').unwrap_or(after),
            None if origin == Origin::Edge && !trimmed.is_empty() => {
                return (line.len() - rest.len(), Origin::Boxed);
            }
            None => return (line.len() - rest.len(), origin),
        }
    }
}
