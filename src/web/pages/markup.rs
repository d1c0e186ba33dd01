//! Small helpers for the templates, which escape all that these give.

use chrono::{DateTime, Utc};

/// Splits a sentence at its backticks, and says of each piece whether it is code.
pub fn code_spans(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split('`').zip([false, true].into_iter().cycle())
}

/// Splits a value into the start that it shares with the other, what differs, and the end that they share.
pub fn marked<'v>(value: &'v str, other: &str) -> (&'v str, &'v str, &'v str) {
    let shared = |one: &mut dyn Iterator<Item = char>, other: &mut dyn Iterator<Item = char>| -> usize {
        one.zip(other).take_while(|(one, other)| one == other).map(|(one, _)| one.len_utf8()).sum()
    };
    // Words such as `null` and `(absent)` differ as a whole.
    if !value.starts_with(['"', '[', '{', '…']) || value.chars().next() != other.chars().next() {
        return ("", value, "");
    }
    let start = shared(&mut value.chars(), &mut other.chars());
    let end = value.len() - shared(&mut value[start..].chars().rev(), &mut other[start..].chars().rev());
    (&value[..start], &value[start..end], &value[end..])
}

/// Returns a name such as `null_vs_empty` with spaces.
pub fn words(name: impl ToString) -> String {
    name.to_string().replace('_', " ")
}

/// Encodes a text for a query string.
pub fn in_url(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// Returns a time as, for example, `5 min ago`.
pub fn ago(at: &DateTime<Utc>) -> String {
    match (Utc::now() - *at).num_minutes() {
        ..1 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes @ 2880..43_200 => format!("{} days ago", minutes / 1440),
        _ => at.format("%Y-%m-%d").to_string(),
    }
}

/// Shortens an issue's address to `owner/repo#12`, if it has that form.
pub fn issue_name(url: &str) -> String {
    match url.split('/').collect::<Vec<_>>()[..] {
        [_, "", _, owner, name, "issues", number] => format!("{owner}/{name}#{number}"),
        _ => url.to_owned(),
    }
}
