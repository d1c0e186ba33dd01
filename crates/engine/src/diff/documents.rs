//! Parses the JSON and YAML documents that are held in strings.

use crate::model::value::{Text, Value};

/// The longest text that is tried as YAML, whose parser is not linear in every input.
const MAX_YAML_BYTES: usize = 64 << 10;

/// Returns both values as documents, if both are strings that hold one.
pub fn parse_both(planned: &Value, actual: &Value) -> Option<(Value, Value)> {
    let (Value::Text(one), Value::Text(other)) = (planned, actual) else { return None };
    let spacing_is_lost = one.wrapped || other.wrapped;
    let [one, other] = [one, other].map(|text| parse(text).map(|json| convert(&json, spacing_is_lost)));
    one.zip(other)
}

fn parse(text: &Text) -> Option<serde_json::Value> {
    let content = text.content.trim();
    let json = serde_json::from_str(content).ok().or_else(|| {
        // Wrapping destroys indentation, aliases can expand without bound, and a script is no manifest.
        let is_fit = !text.wrapped
            && content.len() <= MAX_YAML_BYTES
            && !content.contains(" &")
            && !content.starts_with("#!");
        let is_shallow = content.bytes().filter(|byte| matches!(byte, b'[' | b'{')).count() <= 500;
        if is_fit && is_shallow && content.contains('\n') {
            serde_yaml_ng::from_str(content).ok()
        } else {
            None
        }
    });
    json.filter(|json: &serde_json::Value| json.is_object() || json.is_array())
}

fn convert(json: &serde_json::Value, spacing_is_lost: bool) -> Value {
    use serde_json::Value as Json;
    match json {
        Json::String(content) if spacing_is_lost && !content.contains('\n') => {
            Value::text(content.split_whitespace().collect::<Vec<_>>().join(" "))
        }
        Json::Array(items) => Value::List(items.iter().map(|item| convert(item, spacing_is_lost)).collect()),
        Json::Object(fields) => Value::Map(
            fields.iter().map(|(key, field)| (key.clone(), convert(field, spacing_is_lost))).collect(),
        ),
        _ => json.into(),
    }
}
