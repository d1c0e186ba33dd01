//! The CSV that the console's log viewer and Logs Insights export.
//!
//! ```text
//! timestamp,message
//! 1700000000000,"  + name = ""ops"""
//! ```

use std::ops::Range;

use super::Event;
use crate::normalize::{Mapped, line_ranges};

const MAX_COLUMNS: usize = 32;
const MAX_HEADER_BYTES: usize = 300;
/// A spreadsheet may save the export again with another one.
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// The times of the viewer and of Logs Insights, with `0` for any digit.
const TIME_SHAPES: [&str; 3] = ["0000000000000", "0000-00-00 00:00:00.000", "0000-00-00T00:00:00.000Z"];
/// A block that continues an export may start with the last lines of a row.
const FIRST_LINES: usize = 3;

struct Row {
    whole: Range<usize>,
    /// The fields, without their quotes.
    fields: Vec<Range<usize>>,
}

pub fn events(text: &str) -> Vec<Event> {
    let mut events = Vec::new();
    let mut done = 0;
    for (index, range) in line_ranges(text).enumerate() {
        if range.start < done {
            continue;
        }
        let line = &text[range.clone()];
        if let Some(header) = Header::parse(line) {
            let rows = rows(text, range.end + 1, header.delimiter, |row| row.fields.len() == header.columns);
            done = rows.last().map_or(done, |row| row.whole.end);
            events.extend(rows.iter().map(|row| event(text, row, header.time, header.message)));
        } else if starts_with_time(line) || index < FIRST_LINES {
            let rows = rows_without_header(text, range.start);
            done = rows.last().map_or(done, |row| row.whole.end);
            events.extend(events_without_header(text, &rows));
        }
    }
    events
}

pub fn unescape(out: &mut Mapped, text: &str, range: Range<usize>) {
    let mut done = range.start;
    for (offset, pair) in text[range.clone()].match_indices("\"\"") {
        let at = range.start + offset;
        out.keep(text, done..at);
        done = at + pair.len();
        out.put("\"", at..done);
    }
    out.keep(text, done..range.end);
}

struct Header {
    delimiter: u8,
    columns: usize,
    time: Option<usize>,
    message: usize,
}

impl Header {
    fn parse(line: &str) -> Option<Self> {
        // This runs for every line of a trace, and most of those start with a digit or a space.
        let may_be_header = line.len() < MAX_HEADER_BYTES
            && line.starts_with(['t', 'm', 'l', '@', '"'])
            && line.contains("message");
        if !may_be_header {
            return None;
        }
        let delimiter = line.bytes().find(|byte| DELIMITERS.contains(byte)).unwrap_or(b',');
        let names: Vec<_> =
            line.split(char::from(delimiter)).map(|name| name.trim().trim_matches('"')).collect();
        let column = |wanted: &str| names.iter().position(|name| name.trim_start_matches('@') == wanted);
        let (time, message) = (column("timestamp"), column("message")?);
        let is_export = time.is_some() || names[message] == "@message";
        is_export.then_some(Self { delimiter, columns: names.len(), time, message })
    }
}

/// Returns the rows from `start` on, for as long as they pass the test.
fn rows(text: &str, mut start: usize, delimiter: u8, belongs: impl Fn(&Row) -> bool) -> Vec<Row> {
    let mut rows = Vec::new();
    while let Some(row) = row(text, start, delimiter).filter(&belongs) {
        let rest = text[row.whole.end..].trim_start_matches('\n');
        start = text.len() - rest.len();
        rows.push(row);
    }
    rows
}

fn rows_without_header(text: &str, start: usize) -> Vec<Row> {
    let Some(first) = row(text, start, b',').filter(|row| row.fields.len() > 1) else { return Vec::new() };
    let Some(time) = time_column(text, &first) else { return Vec::new() };
    rows(text, start, b',', |row| {
        row.fields.len() == first.fields.len() && is_time(&text[row.fields[time].clone()])
    })
}

/// Takes the column with the most spaces for the message, since ids and stream names have none.
fn events_without_header(text: &str, rows: &[Row]) -> Vec<Event> {
    // A single row is more likely to be a chance.
    let [first, _, ..] = rows else { return Vec::new() };
    let time = time_column(text, first);
    let spaces = |column: &usize| -> usize {
        rows.iter().map(|row| text[row.fields[*column].clone()].matches(' ').count()).sum()
    };
    let columns = (0..first.fields.len()).filter(|&column| !is_time(&text[first.fields[column].clone()]));
    match columns.rev().max_by_key(spaces) {
        Some(message) => rows.iter().map(|row| event(text, row, time, message)).collect(),
        None => Vec::new(),
    }
}

fn event(text: &str, row: &Row, time: Option<usize>, message: usize) -> Event {
    let mut message = row.fields[message].clone();
    if text[message.clone()].ends_with('\n') {
        message.end -= 1;
    }
    Event { whole: row.whole.clone(), time: time.map_or(0..0, |time| row.fields[time].clone()), message }
}

/// Returns the row that starts at `start`. A field whose quote is never closed runs to the end of the text.
fn row(text: &str, start: usize, delimiter: u8) -> Option<Row> {
    let bytes = text.as_bytes();
    bytes.get(start)?;
    let mut fields = Vec::new();
    let mut at = start;
    while fields.len() < MAX_COLUMNS {
        if bytes.get(at) == Some(&b'"') {
            let end = closing_quote(bytes, at + 1);
            fields.push(at + 1..end);
            at = bytes.len().min(end + 1);
        } else {
            let end =
                memchr::memchr2(delimiter, b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length);
            fields.push(at..end);
            at = end;
        }
        match bytes.get(at) {
            None | Some(b'\n') => return Some(Row { whole: start..at, fields }),
            Some(&byte) if byte == delimiter => at += 1,
            Some(_) => return None,
        }
    }
    None
}

fn closing_quote(bytes: &[u8], mut from: usize) -> usize {
    while let Some(offset) = memchr::memchr(b'"', &bytes[from..]) {
        let at = from + offset;
        if bytes.get(at + 1) != Some(&b'"') {
            return at;
        }
        from = at + 2;
    }
    bytes.len()
}

fn time_column(text: &str, row: &Row) -> Option<usize> {
    row.fields.iter().position(|field| is_time(&text[field.clone()]))
}

fn starts_with_time(line: &str) -> bool {
    TIME_SHAPES
        .iter()
        .any(|shape| line.as_bytes().get(shape.len()) == Some(&b',') && is_time(&line[..shape.len()]))
}

fn is_time(field: &str) -> bool {
    let shape = || field.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    TIME_SHAPES.iter().any(|time| shape().eq(time.bytes()))
}
