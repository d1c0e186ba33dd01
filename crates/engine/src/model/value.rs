//! The value tree that every format is parsed into.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

/// The deepest nesting that is parsed. Deeper values are unreadable.
pub const MAX_DEPTH: usize = 128;

/// A value of a resource, or what the text says in its place.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// There is no such key or element.
    Absent,
    Null,
    /// The value is known only after apply. It holds the expression that it comes from, where that is printed.
    Unknown(Option<String>),
    /// There is a value, and the text only describes it: "sensitive", "2 blocks".
    Described(String),
    /// The value is cut off, damaged or nested too deeply.
    Unreadable,
    Bool(bool),
    Number(String),
    Text(Text),
    List(Vec<Value>),
    Set(Vec<Value>),
    Map(BTreeMap<String, Value>),
}

/// A string, with what pasting did to it.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text {
    pub content: String,
    /// Whether line wrapping replaced some run of spaces with one, so that its spacing cannot be trusted.
    pub wrapped: bool,
    /// Whether only its start is there.
    pub cut: bool,
}

impl Value {
    pub fn text(content: impl Into<String>) -> Self {
        Self::Text(Text { content: content.into(), ..Text::default() })
    }

    pub fn described(description: impl Into<String>) -> Self {
        Self::Described(description.into())
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Absent | Self::Null)
    }

    /// Returns whether it is nothing, a zero value, or a structure of those.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Absent | Self::Null | Self::Bool(false) => true,
            Self::Number(number) => number.parse() == Ok(0.0),
            Self::Text(text) => text.content.is_empty() && !text.cut,
            Self::List(items) | Self::Set(items) => items.iter().all(Self::is_empty),
            Self::Map(fields) => fields.values().all(Self::is_empty),
            _ => false,
        }
    }

    /// Returns whether this value or one inside it passes the test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::List(items) | Self::Set(items) => items.iter().any(|item| item.any(test)),
                Self::Map(fields) => fields.values().any(|field| field.any(test)),
                _ => false,
            }
    }

    pub fn holds_unknown(&self) -> bool {
        self.any(&|value| matches!(value, Self::Unknown(_)))
    }

    /// Returns a string, number or boolean as it would be interpolated.
    pub fn scalar(&self) -> Option<&str> {
        match self {
            Self::Bool(true) => Some("true"),
            Self::Bool(false) => Some("false"),
            Self::Number(number) => Some(number),
            Self::Text(text) => Some(&text.content),
            _ => None,
        }
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => Self::Number(number.to_string()),
            Json::String(content) => Self::text(content),
            Json::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Json::Object(fields) => {
                Self::Map(fields.iter().map(|(key, field)| (key.clone(), field.into())).collect())
            }
        }
    }
}

/// Writes HCL's notation. Strings are quoted and escaped, so that white space shows.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => out.write_str("(absent)"),
            Self::Null => out.write_str("null"),
            Self::Unknown(None) => out.write_str("(unknown)"),
            Self::Unknown(Some(origin)) => write!(out, "(unknown, from {})", origin.escape_debug()),
            Self::Described(description) => write!(out, "({description})"),
            Self::Unreadable => out.write_str("(unreadable)"),
            Self::Bool(truth) => write!(out, "{truth}"),
            Self::Number(number) => out.write_str(number),
            Self::Text(text) => write!(out, "{:?}{}", text.content, if text.cut { "…" } else { "" }),
            Self::List(items) | Self::Set(items) => {
                out.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(out, "{}{item}", if index == 0 { "" } else { ", " })?;
                }
                out.write_char(']')
            }
            Self::Map(fields) => {
                out.write_char('{')?;
                for (index, (key, field)) in fields.iter().enumerate() {
                    write!(out, "{}{} = {field}", if index == 0 { "" } else { ", " }, key.escape_debug())?;
                }
                out.write_char('}')
            }
        }
    }
}
