//! Builds a value tree from the flat keys of Terraform 0.11 and earlier, such as `rule.3176785357.ports.0`.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::model::value::{MAX_DEPTH, Value};

const UNKNOWN: &str = "74D93920-ED26-11E3-AC10-0800200C9A66";
/// The most digits of a list's index. A longer number is a set element's hash.
const MAX_INDEX_DIGITS: usize = 4;

/// Parses a flat value, which is a string whatever its type. `${…}` is unknown, even if not flagged as such.
pub fn scalar(text: &str, is_computed: bool) -> Value {
    let is_interpolation =
        text.contains("${") && !text.contains(['\n', '"']) || text.starts_with("${") && text.ends_with('}');
    match text {
        _ if is_interpolation => Value::Unknown(Some(
            text.strip_prefix("${").and_then(|inner| inner.strip_suffix('}')).unwrap_or(text).to_owned(),
        )),
        _ if is_computed || text.contains(UNKNOWN) => Value::Unknown(None),
        "true" | "false" => Value::Bool(text == "true"),
        _ if text.parse::<i64>().is_ok_and(|number| number.to_string() == text) => {
            Value::Number(text.to_owned())
        }
        _ => Value::text(text),
    }
}

/// Returns the top-level attribute of a key.
pub fn attribute(key: &str) -> &str {
    key.split('.').next().unwrap_or(key)
}

/// Returns whether a key holds a collection's length.
pub fn is_count(key: &str) -> bool {
    key.ends_with(".#") || key.ends_with(".%")
}

/// Returns whether a segment is a set element's hash. `~` marks one that is not yet known.
pub fn is_hash(segment: &str) -> bool {
    let digits = segment.strip_prefix('~').unwrap_or(segment);
    (digits.len() > MAX_INDEX_DIGITS || segment.len() > digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns the part of a key before its first segment that passes the test, with the dot.
pub fn prefix_before(key: &str, test: impl Fn(&str) -> bool) -> Option<&str> {
    let mut length = 0;
    key.split('.').find_map(|segment| {
        length += segment.len() + 1;
        test(segment).then(|| &key[..length - segment.len() - 1])
    })
}

#[derive(Default)]
struct Node<'k> {
    value: Option<Value>,
    children: BTreeMap<&'k str, Node<'k>>,
}

/// Returns the attributes that the keys make up.
pub fn tree<'k>(entries: impl Iterator<Item = (&'k str, Value)>) -> BTreeMap<String, Value> {
    let entries: Vec<_> = entries.collect();
    let maps: FxHashSet<&str> = entries.iter().filter_map(|(key, _)| key.strip_suffix(".%")).collect();
    let mut root = Node::default();
    for (key, value) in entries {
        if is_count(key) && !matches!(value, Value::Unknown(_)) {
            continue;
        }
        let key = if is_count(key) { &key[..key.len() - 2] } else { key };
        let mut node = &mut root;
        let mut start = 0;
        for depth in 1.. {
            // A map's keys may hold dots.
            let is_last = depth == MAX_DEPTH || start > 0 && maps.contains(&key[..start - 1]);
            let end = match key[start..].find('.') {
                Some(dot) if !is_last => start + dot,
                _ => key.len(),
            };
            node = node.children.entry(&key[start..end]).or_default();
            start = end + 1;
            if start > key.len() {
                break;
            }
        }
        node.value = Some(value);
    }
    root.children.into_iter().map(|(name, node)| (name.to_owned(), convert(node))).collect()
}

fn convert(node: Node<'_>) -> Value {
    if node.children.is_empty() {
        return node.value.unwrap_or(Value::Absent);
    }
    let mut children = node.children;
    if children.keys().any(|key| is_hash(key)) {
        Value::Set(children.into_values().map(convert).collect())
    } else if (0..children.len()).all(|index| children.contains_key(index.to_string().as_str())) {
        Value::List(
            (0..children.len())
                .filter_map(|index| children.remove(index.to_string().as_str()))
                .map(convert)
                .collect(),
        )
    } else {
        Value::Map(children.into_iter().map(|(key, child)| (key.to_owned(), convert(child))).collect())
    }
}
