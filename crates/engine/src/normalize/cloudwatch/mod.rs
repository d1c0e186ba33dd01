//! Takes the messages out of an export of CloudWatch Logs, where CodeBuild and ECS keep a run's output.
//!
//! Events are told by their own shape, since a large export comes in blocks and only the first of them
//! has the header.

mod csv;
mod json;

use std::ops::Range;

use super::layer::Layer;
use super::{Line, Mapped, Origin};

struct Event {
    whole: Range<usize>,
    /// The time, which is empty if the export has none.
    time: Range<usize>,
    /// The message, still escaped and without its quotes and its own line ending.
    message: Range<usize>,
}

/// Copies a message without the export's escapes.
type Unescape = fn(&mut Mapped, &str, Range<usize>);

pub fn csv_messages(text: &str, lines: &[Line]) -> Option<Layer> {
    keep_messages(text, lines, csv::events(text), csv::unescape)
}

pub fn json_messages(text: &str, lines: &[Line]) -> Option<Layer> {
    keep_messages(text, lines, json::events(text), json::unescape)
}

fn keep_messages(text: &str, lines: &[Line], mut events: Vec<Event>, unescape: Unescape) -> Option<Layer> {
    if events.is_empty() {
        return None;
    }
    let line_feeds = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let mut writer = Writer { text, lines, line_feeds, layer: Layer::for_text(text) };
    let is_adjacent = |one: &Event, next: &Event| {
        text[one.whole.end..next.whole.start].bytes().all(|byte| byte == b',' || byte.is_ascii_whitespace())
    };
    let mut done = 0;
    for export in events.chunk_by_mut(is_adjacent) {
        writer.keep_surroundings(done..export[0].whole.start, done > 0);
        done = export[export.len() - 1].whole.end;
        if is_newest_first(text, export) {
            export.reverse();
        }
        for event in export {
            writer.keep_message(event, unescape);
        }
    }
    writer.keep_surroundings(done..text.len(), true);
    Some(writer.layer)
}

/// Whether the events stand in reverse, as they do after the default query of Logs Insights.
fn is_newest_first(text: &str, events: &[Event]) -> bool {
    let time = |event: &Event| &text[event.time.clone()];
    events.is_sorted_by(|one, next| time(one) >= time(next))
        && events.first().map(time) != events.last().map(time)
}

struct Writer<'t> {
    text: &'t str,
    lines: &'t [Line],
    line_feeds: Vec<usize>,
    layer: Layer,
}

impl Writer<'_> {
    fn keep_message(&mut self, event: &Event, unescape: Unescape) {
        self.layer.set_aside(self.text, event.whole.start..event.message.start);
        self.layer.set_aside(self.text, event.message.end..event.whole.end);
        self.keep_lines(event.message.clone(), unescape);
    }

    /// Keeps what stands around an export, such as its envelope or the reporter's own words.
    fn keep_surroundings(&mut self, mut range: Range<usize>, follows_export: bool) {
        if !self.text[range.clone()].contains(char::is_alphanumeric) {
            return;
        }
        if follows_export {
            // The last message may be the end of an error, which must not run on.
            self.end_line(range.start, Line { origin: Origin::Edge, ..self.line_at(range.start) });
        }
        if self.text[range.clone()].ends_with('\n') {
            range.end -= 1;
        }
        self.keep_lines(range, Mapped::keep);
    }

    fn keep_lines(&mut self, range: Range<usize>, copy: Unescape) {
        let mut start = range.start;
        for piece in self.text[range].split('\n') {
            let (line, end) = (self.line_at(start), start + piece.len());
            let before = self.layer.kept.text().len();
            copy(&mut self.layer.kept, self.text, start..end);
            let escaped_breaks = self.layer.kept.text()[before..].matches('\n').count();
            self.layer.lines.extend(std::iter::repeat_n(line, escaped_breaks));
            self.end_line(end, line);
            start = end + 1;
        }
    }

    fn end_line(&mut self, at: usize, line: Line) {
        self.layer.kept.put("\n", at..at);
        self.layer.lines.push(line);
    }

    fn line_at(&self, at: usize) -> Line {
        let index = self.line_feeds.partition_point(|&line_feed| line_feed < at);
        self.lines[index.min(self.lines.len() - 1)]
    }
}
