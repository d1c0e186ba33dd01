//! Parses Go values as `%#v` prints them. cty values are Go expressions too.
//!
//! White space may fall anywhere, also inside a word. A value that breaks off gives what was read.

use crate::model::value::{MAX_DEPTH, Text, Value};
use crate::normalize::unescape;

/// Methods that may follow a cty value. Any other dot ends the sentence.
const METHODS: [&str; 9] = [
    ".Mark",
    ".WithMarks",
    ".Refine",
    ".NotNull",
    ".Null(",
    ".NewValue",
    ".StringPrefix",
    ".Number",
    ".Collection",
];

/// A Go expression.
#[derive(Debug, Clone, PartialEq)]
pub enum Go {
    Text(Text),
    /// A number, a constant or a type.
    Word(String),
    /// `Type{key:value, …}`
    Composite {
        type_name: String,
        items: Vec<Item>,
        is_whole: bool,
    },
    /// `callee(argument, …)`
    Call {
        callee: String,
        arguments: Vec<Item>,
    },
    /// The text breaks off where a value should be.
    Cut,
}

/// An argument, an element or a field.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub key: Option<String>,
    pub value: Go,
}

/// An expression, with how many bytes it took and whether all of it was there.
pub struct Parsed {
    pub value: Go,
    pub length: usize,
    pub is_whole: bool,
}

/// Parses the expression at the start of a text.
pub fn parse(text: &str) -> Parsed {
    let mut parser = Parser { rest: text, is_broken: false, has_gaps: false };
    let value = parser.expression(0, false);
    Parsed { value, length: text.len() - parser.rest.len(), is_whole: !parser.is_broken && !parser.has_gaps }
}

impl Go {
    pub fn field(&self, name: &str) -> Option<&Self> {
        self.items().iter().find(|item| item.key.as_deref() == Some(name)).map(|item| &item.value)
    }

    pub fn items(&self) -> &[Item] {
        match self {
            Self::Composite { items, .. } | Self::Call { arguments: items, .. } => items,
            _ => &[],
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Word(word) if word == "true")
    }

    /// Returns it as plain data, in which structs are maps and pointers are null.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Text(text) => Value::Text(text.clone()),
            Self::Word(word) => match word.as_str() {
                "true" | "false" => Value::Bool(self.is_true()),
                "cty.unknown" => Value::Unknown(None),
                _ if word.parse::<f64>().is_ok() || word.starts_with('«') => Value::Number(word.clone()),
                _ => Value::Null,
            },
            // HCL 1 gives each block as a list of one map.
            Self::Composite { type_name, items, .. }
                if type_name.starts_with("[]map") && items.len() == 1 =>
            {
                items[0].value.to_value()
            }
            Self::Composite { type_name, items, .. } if type_name.starts_with("[]") => {
                Value::List(items.iter().map(|item| item.value.to_value()).collect())
            }
            Self::Composite { items, .. } => Value::Map(
                items.iter().filter_map(|item| Some((item.key.clone()?, item.value.to_value()))).collect(),
            ),
            Self::Call { .. } => Value::Null,
            Self::Cut => Value::Unreadable,
        }
    }
}

struct Parser<'t> {
    rest: &'t str,
    is_broken: bool,
    /// Whether something was elided with dots, and reading went on after it.
    has_gaps: bool,
}

impl Parser<'_> {
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        if self.is_broken { None } else { self.rest.chars().next() }
    }

    fn eat(&mut self, expected: char) -> bool {
        let is_there = self.peek() == Some(expected);
        if is_there {
            self.rest = &self.rest[expected.len_utf8()..];
        }
        is_there
    }

    fn give_up(&mut self) -> Go {
        self.is_broken = true;
        Go::Cut
    }

    fn expression(&mut self, depth: usize, ends_call: bool) -> Go {
        // A level of a cty value is a call and a composite.
        if depth > 2 * MAX_DEPTH {
            return self.give_up();
        }
        if self.eat('"') {
            return Go::Text(self.string(ends_call));
        }
        let word = self.word();
        let mut value = None;
        loop {
            if value.is_none() && self.eat('{') {
                let items = self.items('}', depth, false);
                return Go::Composite { type_name: word, items, is_whole: !self.is_broken && !self.has_gaps };
            } else if (value.is_none() || word.is_empty()) && self.eat('(') {
                let arguments = self.items(')', depth, word.ends_with("StringVal"));
                value = Some(Go::Call { callee: word.clone(), arguments });
            } else if value.is_some() && self.peek().is_some() && self.at_method() {
                self.word();
                if !self.eat('(') {
                    self.is_broken = true;
                }
                self.items(')', depth, false);
            } else {
                return match value {
                    Some(value) => value,
                    None if word.is_empty() || depth > 0 && self.peek().is_none() => self.give_up(),
                    None => Go::Word(word),
                };
            }
        }
    }

    fn at_method(&self) -> bool {
        let start: String = self.rest.chars().take(80).filter(|c| !c.is_whitespace()).take(16).collect();
        METHODS.iter().any(|method| start.starts_with(method)) || start.starts_with(".Parse(")
    }

    fn word(&mut self) -> String {
        let mut word = String::new();
        while let Some(next) = self.peek()
            && word.len() < 200
        {
            if next == '{' && word.ends_with("interface") {
                self.eat('{');
                self.eat('}');
                word.push_str("{}");
            } else if next == '<' {
                // `marks.deprecation<text>`, or a reporter's `<hidden>`.
                let length =
                    self.rest.bytes().take(400).position(|byte| byte == b'>').map_or(1, |end| end + 1);
                self.rest = &self.rest[length..];
                word.push('?');
            } else if next.is_alphanumeric() || "_.*&[]+-«»~".contains(next) {
                word.push(next);
                self.eat(next);
            } else {
                break;
            }
        }
        word
    }

    fn items(&mut self, closer: char, depth: usize, ends_call: bool) -> Vec<Item> {
        let mut items = Vec::new();
        while !self.eat(closer) && !self.is_broken {
            if self.rest.starts_with("...") || self.rest.starts_with('…') {
                self.rest = self.rest.trim_start_matches(['.', '…']);
                self.has_gaps = true;
                self.eat(',');
                continue;
            }
            let mut value = self.expression(depth + 1, ends_call);
            let mut key = None;
            if self.eat(':') {
                key = match std::mem::replace(&mut value, self.expression(depth + 1, false)) {
                    Go::Text(Text { content: name, .. }) | Go::Word(name) => Some(name),
                    _ => None,
                };
            }
            items.push(Item { key, value });
            if !self.eat(',') && self.peek() != Some(closer) {
                self.is_broken = true;
            }
        }
        items
    }

    /// Parses the rest of a string.
    ///
    /// Retyped errors lose their backslashes, so the only argument of a call ends at `")` alone.
    fn string(&mut self, ends_call: bool) -> Text {
        let bytes = self.rest.as_bytes();
        let mut is_escaped = false;
        let end = (0..bytes.len()).find(|&at| {
            let was_escaped = is_escaped;
            is_escaped = if bytes[at] == b'\n' { was_escaped } else { !was_escaped && bytes[at] == b'\\' };
            let closes = |after: &str| !ends_call || after.is_empty() || after.starts_with(')');
            bytes[at] == b'"' && !was_escaped && closes(self.rest[at + 1..].trim_start())
        });
        let raw = &self.rest[..end.unwrap_or(bytes.len())];
        self.rest = &self.rest[end.map_or(bytes.len(), |end| end + 1)..];
        self.is_broken |= end.is_none();

        let mut lines = raw.split('\n');
        let mut joined = lines.next().unwrap_or_default().to_owned();
        let mut cut = end.is_none();
        for line in lines.map(str::trim_start) {
            if line.is_empty() && cut || line.starts_with("...") {
                cut = true;
                break;
            }
            joined.truncate(joined.trim_end().len());
            let splits_escape = joined.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
            joined.push_str(if splits_escape { "" } else { " " });
            joined.push_str(line);
        }
        self.has_gaps |= cut;
        Text { content: unescape(&joined), wrapped: raw.contains('\n'), cut }
    }
}
