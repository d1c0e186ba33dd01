//! `terraform show -json`, which lists sensitive values in clear and marks them elsewhere.

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::names::name_before;
use super::{Found, before, literals};
use crate::redact::SecretKind;

const FIRST_KEY: &str = "\"format_version\"";
/// A field of values, and the field of the same shape that marks them.
const MARKED_BY: [(&str, &str); 4] = [
    ("before", "before_sensitive"),
    ("after", "after_sensitive"),
    ("values", "sensitive_values"),
    ("value", "sensitive"),
];

/// Reads the documents whose first key stands at an offset that passes the test.
pub fn find(text: &str, is_unread: impl Fn(usize) -> bool, found: &mut Found) {
    let mut done = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), FIRST_KEY) {
        if at >= done && is_unread(at) {
            done = look_at(text, at, found);
        }
    }
}

/// Returns the end of the document.
fn look_at(text: &str, at: usize, found: &mut Found) -> usize {
    let lead = before(text, at, 80);
    let Some(open) = lead.rfind('{').map(|offset| at - lead.len() + offset) else { return at };
    let mut documents = serde_json::Deserializer::from_str(&text[open..]).into_iter::<Value>();
    let Some(Ok(document)) = documents.next() else {
        return hide_all_values(text, open, found);
    };
    let end = open + documents.byte_offset();

    let mut secrets = FxHashSet::default();
    collect_marked(&document, &mut secrets);
    let declared = document.pointer("/configuration/root_module/variables").and_then(Value::as_object);
    for (name, declaration) in declared.into_iter().flatten() {
        for value in [&document["variables"][name]["value"], &declaration["default"]] {
            collect(value, &declaration["sensitive"], &mut secrets);
        }
    }

    for range in string_values(text, open..end) {
        let value = serde_json::from_str::<String>(&format!("\"{}\"", &text[range.clone()]));
        if value.is_ok_and(|value| secrets.contains(value.as_str())) {
            found.push((range, SecretKind::Secret));
        }
    }
    end
}

/// A document that is cut short may have lost its marks, so any value in it may be sensitive.
fn hide_all_values(text: &str, open: usize, found: &mut Found) -> usize {
    const STRUCTURE: [&str; 7] =
        ["address", "mode", "type", "name", "provider_name", "format_version", "terraform_version"];
    let mut lines = text[open..].split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let end =
        open + first.len() + lines.take_while(|line| line.starts_with(' ')).map(str::len).sum::<usize>();
    if ["values\"", "\"variables\"", "_changes\""].iter().any(|key| text[open..end].contains(key)) {
        let is_structure = |range: &Range<usize>| {
            name_before(text, range.start).is_some_and(|name| STRUCTURE.contains(&name))
        };
        found.extend(
            string_values(text, open..end)
                .filter(|range| !is_structure(range))
                .map(|range| (range, SecretKind::Secret)),
        );
    }
    end
}

/// The strings of a document, without its keys.
fn string_values(text: &str, document: Range<usize>) -> impl Iterator<Item = Range<usize>> + '_ {
    let mut from = document.start;
    let strings = std::iter::from_fn(move || {
        let range = literals::quoted(text, from + text.get(from..document.end)?.find('"')?);
        from = text.ceil_char_boundary(range.end + 1);
        Some(range)
    });
    strings.filter(|range| !text[range.end..].starts_with("\":"))
}

fn collect_marked<'d>(node: &'d Value, secrets: &mut FxHashSet<&'d str>) {
    for (values, marks) in MARKED_BY {
        collect(&node[values], &node[marks], secrets);
    }
    match node {
        Value::Array(items) => items.iter().for_each(|item| collect_marked(item, secrets)),
        Value::Object(fields) => fields.values().for_each(|field| collect_marked(field, secrets)),
        _ => {}
    }
}

/// `marks` is `true` where everything below is sensitive, and otherwise mirrors `value`.
fn collect<'d>(value: &'d Value, marks: &Value, secrets: &mut FxHashSet<&'d str>) {
    let is_marked = marks == &Value::Bool(true);
    match value {
        _ if !is_marked && !marks.is_array() && !marks.is_object() => {}
        Value::String(secret) if is_marked => drop(secrets.insert(secret)),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect(item, if is_marked { marks } else { &marks[index] }, secrets);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                collect(field, if is_marked { marks } else { &marks[key] }, secrets);
            }
        }
        _ => {}
    }
}
