//! Parses cty values from the Go expressions that print them.

use super::go::{self, Go, Item};
use crate::model::value::Value;

/// Returns the value at the start of the text, and whether all of it is there.
pub fn parse(text: &str) -> (Value, bool) {
    let parsed = go::parse(text);
    let value = convert(&parsed.value);
    let is_whole = parsed.is_whole && value != Value::Unreadable;
    (value, is_whole)
}

fn convert(expression: &Go) -> Value {
    let name = match expression {
        Go::Word(name) | Go::Call { callee: name, .. } => name.strip_prefix("cty.").unwrap_or(name),
        // The 0.12 prereleases print a value's raw representation.
        Go::Composite { type_name, .. } if type_name == "cty.Value" => {
            return expression.field("v").map_or(Value::Unreadable, Go::to_value);
        }
        Go::Text(_) | Go::Composite { .. } => return expression.to_value(),
        Go::Cut => return Value::Unreadable,
    };
    let argument = expression.items().first().map(|item| &item.value);
    let items = argument.map_or(&[][..], Go::items);
    let is_whole = matches!(argument, Some(Go::Composite { is_whole: true, .. }));
    let elements = || {
        items
            .iter()
            .map(|item| convert(&item.value))
            .chain((!is_whole).then_some(Value::Unreadable))
            .collect()
    };

    // A constant runs on into the prose after it, so only its start counts.
    let is = |constructors: &[&str]| constructors.iter().any(|constructor| name.starts_with(constructor));
    if is(&["True", "False"]) {
        Value::Bool(is(&["True"]))
    } else if is(&["null", "NullVal", "NilVal"]) {
        Value::Null
    } else if is(&["unknown", "UnknownVal", "DynamicVal"]) {
        Value::Unknown(None)
    } else if is(&["ListValEmpty", "SetValEmpty", "EmptyTupleVal"]) {
        Value::List(Vec::new())
    } else if is(&["MapValEmpty", "EmptyObjectVal"]) {
        Value::Map([].into())
    } else {
        match (name, argument) {
            ("StringVal", Some(Go::Text(text))) => Value::Text(text.clone()),
            ("NumberIntVal" | "NumberFloatVal", Some(Go::Word(number))) => {
                Value::Number(plain_number(number))
            }
            ("MustParseNumberVal", Some(Go::Text(number))) if !number.cut => {
                Value::Number(number.content.clone())
            }
            ("ListVal" | "TupleVal", Some(_)) => Value::List(elements()),
            ("SetVal", Some(_)) => Value::Set(elements()),
            ("MapVal" | "ObjectVal", Some(_)) if is_whole || !items.is_empty() => {
                Value::Map(items.iter().filter_map(field).collect())
            }
            _ => Value::Unreadable,
        }
    }
}

fn field(item: &Item) -> Option<(String, Value)> {
    Some((item.key.clone()?, convert(&item.value)))
}

/// Writes out a number such as `1e+06`, as a string that is made from it would.
fn plain_number(number: &str) -> String {
    let small = number.parse::<f64>().ok().filter(|value| number.contains("e+") && value.abs() < 1e15);
    small.map_or_else(|| number.to_owned(), |value| value.to_string())
}
