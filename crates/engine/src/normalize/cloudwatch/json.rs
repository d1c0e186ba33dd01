//! The JSON of `get-log-events`, `filter-log-events` and Logs Insights, in any layout.
//!
//! ```text
//! {"timestamp": 1700000000000, "message": "Plan: 1 to add\n", "ingestionTime": 1700000000900}
//! {"@timestamp": "2023-11-14 22:13:20.000", "@message": "Plan: 1 to add\n"}
//! [{"field": "@timestamp", "value": "2023-11-14 22:13:20.000"}, {"field": "@message", "value": "Plan"}]
//! ```

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Event;
use crate::normalize::{Mapped, Quotes, unescape_into};

/// An object that has only an event's keys, or a row of `get-query-results`. An API's error body may have
/// a time and a message too, but it has other keys beside them.
static EVENT: LazyLock<Regex> = LazyLock::new(|| {
    let key =
        r#""@?(?:timestamp|message|ingestionTime|eventId|log|logStream|logStreamName|logGroupName|ptr)""#;
    let string = r#""(?:[^"\\]|\\.)*""#;
    let object = format!(r"\{{(?:\s*{key}\s*:\s*(?:{string}|[0-9]+)\s*,?)+\s*\}}");
    let row =
        format!(r#"\[(?:\s*\{{\s*"field"\s*:\s*{string}\s*,\s*"value"\s*:\s*{string}\s*\}}\s*,?)+\s*\]"#);
    Regex::new(&format!("{object}|{row}").replace(r"\s", r"[ \t\n]")).expect("a valid pattern")
});

#[derive(Deserialize)]
struct Cell<'t> {
    field: &'t str,
    #[serde(borrow)]
    value: &'t RawValue,
}

pub fn events(text: &str) -> Vec<Event> {
    let holds = |word: &str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    let may_hold_events = holds("message\"") && (holds("timestamp\"") || holds("\"@message\""));
    if !may_hold_events {
        return Vec::new();
    }
    EVENT.find_iter(text).filter_map(|found| event(text, found.range())).collect()
}

pub fn unescape(out: &mut Mapped, text: &str, range: Range<usize>) {
    unescape_into(out, text, range, Quotes::Escaped);
}

fn event(text: &str, whole: Range<usize>) -> Option<Event> {
    let json = &text[whole.clone()];
    let fields: BTreeMap<&str, &RawValue> = if json.starts_with('[') {
        let cells: Vec<Cell<'_>> = serde_json::from_str(json).ok()?;
        cells.into_iter().map(|cell| (cell.field, cell.value)).collect()
    } else {
        serde_json::from_str(json).ok()?
    };
    let time = fields.get("timestamp").or(fields.get("@timestamp"));
    let message = match fields.get("@message") {
        Some(message) => message,
        None if time.is_some() => fields.get("message")?,
        None => return None,
    };
    let message = message.get().strip_prefix('"')?.strip_suffix('"')?;
    let message = without_escape(without_escape(message, "\\n"), "\\r");
    Some(Event {
        whole,
        time: time.map_or(0..0, |time| range_in(text, time.get())),
        message: range_in(text, message),
    })
}

/// Returns a string's content without this escape at its end.
fn without_escape<'t>(content: &'t str, escape: &str) -> &'t str {
    let Some(rest) = content.strip_suffix(escape) else { return content };
    let backslashes = rest.len() - rest.trim_end_matches('\\').len();
    if backslashes.is_multiple_of(2) { rest } else { content }
}

/// Where a slice of a text stands in it.
fn range_in(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}
