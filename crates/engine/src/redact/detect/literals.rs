//! Reads the value after a name, in whichever syntax it is written.

use std::ops::Range;

use super::{after, before, key_names};

/// How far a single value, or a collection of them, is followed.
const REACH: usize = 64 << 10;
/// A string may have been wrapped, but a quote that is left open must not take the page with it.
const MAX_WRAPPED_LINES: usize = 60;
/// What stands between the values that Terraform prints for one attribute.
const CONNECTIVES: [&str; 11] = [
    "was",
    "null,",
    ",",
    "but now",
    "planned value",
    "does not match config value",
    "nor prior value",
    "planned set element",
    "actual set element",
    "->",
    "=>",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Quoted,
    /// One of the strings in a collection or a call.
    Nested,
    /// The value of a field in an object.
    Field,
    /// A heredoc, a YAML block or the text of an XML element.
    Block,
    Bare,
}

pub struct Literal {
    pub range: Range<usize>,
    pub form: Form,
}

/// Collects the literals of the value at `at`, and of those printed with it. Returns where they end.
pub fn collect(text: &str, mut at: usize, literals: &mut Vec<Literal>) -> usize {
    let first = at;
    loop {
        let start = past_connectives(text, at);
        let is_first = at == first;
        if start == at && !is_first {
            return at;
        }
        let rest = after(text, start, REACH);
        let call = rest
            .bytes()
            .take(200)
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"_.*&[]".contains(byte))
            .count();
        at = match rest.as_bytes() {
            [b'"' | b'\'' | b'`', ..] => {
                let range = quoted(text, start);
                literals.push(Literal { range: range.clone(), form: Form::Quoted });
                text.ceil_char_boundary(range.end + 1)
            }
            // A connection string's way of quoting.
            [b'{', ..]
                if text[..start].ends_with('=')
                    && let Some(end) = after(rest, 0, 200)
                        .find(['}', '"', ' '])
                        .filter(|&end| rest[end..].starts_with('}')) =>
            {
                literals.push(Literal { range: start + 1..start + end, form: Form::Quoted });
                return start + end;
            }
            // Go prints a map without quotes.
            [b'm', b'a', b'p', b'[', ..] if !rest.starts_with("map[string]") => {
                return go_map(text, start, literals);
            }
            _ if rest.starts_with("map[string]interface {}{") => {
                nested(text, start + "map[string]interface {}".len(), literals)
            }
            _ if !rest.starts_with("${") && rest[call..].starts_with(['{', '(']) => {
                nested(text, start + call, literals)
            }
            [b'[', ..] if rest[1..].trim_ascii_start().starts_with(['"', '\'', '{', '+', '-', '~']) => {
                nested(text, start, literals)
            }
            [b'<', b'<', ..] if is_first => return heredoc(text, start, literals),
            [b'|' | b'>', b'\n', ..] | [b'|' | b'>', b'-' | b'+', b'\n', ..] => {
                return indented(text, start, literals);
            }
            _ if is_first
                && !rest.is_empty()
                && text[first..start].trim().is_empty()
                && !text[first..start].contains('\n') =>
            {
                let length = rest.find(['\n', '"']).unwrap_or(rest.len());
                if let Some(question) = rest[..length].find(" ? ") {
                    return branches(text, start + question, literals);
                }
                literals.push(Literal { range: start..start + length, form: Form::Bare });
                return start;
            }
            _ => return at,
        };
    }
}

/// Collects the strings in the branches of a conditional expression, up to the end of the line.
fn branches(text: &str, mut at: usize, literals: &mut Vec<Literal>) -> usize {
    let rest = after(text, at, REACH);
    let end = at + rest.find('\n').unwrap_or(rest.len());
    while let Some(offset) = text.get(at..end).and_then(|rest| rest.find('"')) {
        let range = quoted(text, at + offset);
        at = range.end + 1;
        literals.push(Literal { range, form: Form::Nested });
    }
    end
}

/// Whether one of Terraform's words between a path and its values, such as `was`, comes next.
pub fn starts_with_connective(text: &str, at: usize) -> bool {
    CONNECTIVES.iter().any(|connective| phrase_length(after(text, at, 200), connective).is_some())
}

fn past_connectives(text: &str, start: usize) -> usize {
    let mut at = start;
    for _ in 0..4 {
        let skipped = after(text, at, 200);
        let rest = skipped.trim_ascii_start();
        let word = at + skipped.len() - rest.len();
        match CONNECTIVES.iter().find_map(|connective| phrase_length(rest, connective)) {
            // A comma alone leads to the next field, not to another value of this one.
            Some(length)
                if rest[..length].ends_with(',') && phrase_length(&rest[length..], "but now").is_none() =>
            {
                return at;
            }
            Some(length) => at = word + length,
            None if at == start && start > 0 && !text[..start].ends_with([':', '=', '>', ' ']) => {
                return start;
            }
            None => return word,
        }
    }
    at
}

/// Returns the length of a phrase at the start of the text, with any white space between its words.
fn phrase_length(text: &str, phrase: &str) -> Option<usize> {
    let rest = phrase.split(' ').try_fold(text, |rest, word| rest.trim_ascii_start().strip_prefix(word))?;
    let ends_word = !phrase.ends_with(char::is_alphabetic)
        || rest.starts_with(char::is_whitespace)
        || rest.starts_with("cty.");
    ends_word.then_some(text.len() - rest.len())
}

/// The content of the string whose opening quote is at `at`.
pub fn quoted(text: &str, at: usize) -> Range<usize> {
    let quote = text.as_bytes()[at];
    let content = after(text, at + 1, REACH).as_bytes();
    let mut breaks = Vec::new();
    let mut escaped_until = 0;
    for offset in memchr::memchr3_iter(quote, b'\\', b'\n', content) {
        match content[offset] {
            b'\n'
                if breaks.len() == MAX_WRAPPED_LINES
                    || content.get(offset + 1) == Some(&b'\n') && !breaks.is_empty() =>
            {
                break;
            }
            b'\n' => breaks.push(offset),
            _ if offset < escaped_until => {}
            b'\\' => escaped_until = offset + 2,
            // Past a line break, a quote that is followed by a word opens another string.
            _ if !breaks.is_empty() && content.get(offset + 1).is_some_and(u8::is_ascii_alphanumeric) => {
                break;
            }
            _ => return at + 1..at + 1 + offset,
        }
    }
    at + 1..at + 1 + breaks.first().copied().unwrap_or(content.len())
}

/// Collects the strings, but not the keys, between the bracket at `open` and its partner.
pub fn nested(text: &str, open: usize, literals: &mut Vec<Literal>) -> usize {
    let bytes = text.as_bytes();
    let limit = text.floor_char_boundary(open + REACH);
    let mut depth = 0_usize;
    let mut at = open;
    while at < limit {
        match bytes[at] {
            b'{' | b'(' | b'[' => depth += 1,
            b'}' | b')' | b']' => {
                depth = depth.saturating_sub(1);
                // `(*string)(0xc0001)("text")` goes on.
                if depth == 0 && bytes.get(at + 1) != Some(&b'(') {
                    return at + 1;
                }
            }
            b'"' => {
                let range = quoted(text, at);
                at = range.end;
                let follows = after(text, text.ceil_char_boundary(at + 1), 80).trim_start_matches(' ');
                if !follows.starts_with([':', '=']) || follows.starts_with("=>") {
                    let lead = before(text, range.start - 1, 40.min(range.start - 1 - open))
                        .trim_end_matches("cty.StringVal(")
                        .trim_end();
                    let is_field = lead.ends_with([':', '=']);
                    let key =
                        lead.trim_end_matches([':', '=', '"', ' ']).rsplit(['"', ' ', '{', '\n']).next();
                    let is_label = is_field && key.is_some_and(key_names::is_label);
                    if !is_label {
                        literals
                            .push(Literal { range, form: if is_field { Form::Field } else { Form::Nested } });
                    }
                }
            }
            b'\n' if bytes[at..].starts_with(b"\n\n\n") || bytes[at..].starts_with(b"\nError: ") => {
                return at;
            }
            _ => {}
        }
        at += 1;
    }
    text.ceil_char_boundary(at)
}

/// Returns the values in `map[key:value other:value]`.
fn go_map(text: &str, at: usize, literals: &mut Vec<Literal>) -> usize {
    let mut start = at + "map[".len();
    let entries = after(text, start, REACH).split([']', '\n']).next().unwrap_or_default();
    for entry in entries.split(' ') {
        if let Some((key, _)) = entry.rsplit_once(':').filter(|(key, _)| !key_names::is_label(key)) {
            literals.push(Literal { range: start + key.len() + 1..start + entry.len(), form: Form::Field });
        }
        start += entry.len() + 1;
    }
    start - 1
}

fn heredoc(text: &str, at: usize, literals: &mut Vec<Literal>) -> usize {
    let Some((opener, body)) = after(text, at, REACH).split_once('\n') else { return at };
    let marker = opener.trim_start_matches(['<', '-', '~', '"']).split(['"', ' ']).next().unwrap_or_default();
    let lines = body.split_inclusive('\n').take_while(|line| !line.trim().starts_with(marker));
    block(at + opener.len() + 1, lines, literals)
}

/// Returns the lines below `at` that are indented deeper than its own.
pub fn indented(text: &str, at: usize, literals: &mut Vec<Literal>) -> usize {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let own = indentation(before(text, at, 400).rsplit('\n').next().unwrap_or_default());
    let Some((rest_of_line, body)) = after(text, at, REACH).split_once('\n') else { return at };
    let lines = body.split_inclusive('\n').take_while(|line| indentation(line) > own);
    block(at + rest_of_line.len() + 1, lines, literals)
}

/// Collects a block line by line, so that a plan's markers stay and it still shows which line changes.
fn block<'t>(mut at: usize, lines: impl Iterator<Item = &'t str>, literals: &mut Vec<Literal>) -> usize {
    for line in lines {
        let body = line.trim_ascii_start();
        let body = body.strip_prefix("+ ").or(body.strip_prefix("- ")).unwrap_or(body);
        if !body.starts_with("-----") {
            literals
                .push(Literal { range: at + line.len() - body.len()..at + line.len(), form: Form::Block });
        }
        at += line.len();
    }
    at
}

/// Whether a value is empty, null, unknown, a reference, or hidden by the reporter already.
pub fn is_harmless(value: &str) -> bool {
    const WORDS: [&str; 16] = [
        "",
        "null",
        "nil",
        "none",
        "true",
        "false",
        "0",
        "string",
        "redacted",
        "sensitive",
        "known after apply",
        "sensitive value",
        "write-only attribute",
        "74d93920-ed26-11e3-ac10-0800200c9a66",
        "cty.true",
        "cty.false",
    ];
    let value = value.trim();
    let inner = value.trim_matches(['(', ')', '[', ']', '{', '}']);
    let is_enclosed = |open: &str, close: &str| value.starts_with(open) && value.ends_with(close);
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    WORDS.iter().any(|word| inner.eq_ignore_ascii_case(word))
        || value.chars().all(|c| matches!(c, '*' | 'x' | 'X' | '.' | '…' | '-' | '\\'))
        || is_enclosed("${", "}")
        || is_enclosed("{{", "}}")
        || is_enclosed("<", ">") && !value.contains(|c: char| c.is_ascii_digit())
        || value.strip_prefix('$').is_some_and(is_name)
}
