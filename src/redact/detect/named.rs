//! Values under telling names, in HCL, JSON, YAML, XML, forms, headers, flags and Go dumps.

use std::ops::Range;

use super::literals::{self, Form, Literal};
use super::names::{self, Role};
use super::siblings::Siblings;
use super::{Found, after, before, past_escape, run_around};
use crate::redact::SecretKind;

const MAX_NAME_BYTES: usize = 200;
const SCHEMES: [&str; 7] = ["Bearer ", "Basic ", "token ", "Token ", "SSWS ", "ApiKey ", "SharedKey "];

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// `name=value`
    Tight,
    /// `name = value`
    Spaced,
    /// `name: value`
    Colon,
    /// `--name value`
    Flag,
    /// `<name>value`
    Element,
}

pub struct Detector<'t> {
    text: &'t str,
    /// Names before this offset have been dealt with.
    done: usize,
    siblings: Siblings<'t>,
}

impl<'t> Detector<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, done: 0, siblings: Siblings::new(text) }
    }

    pub fn look_at(&mut self, stem: usize, found: &mut Found) {
        if stem < self.done {
            return;
        }
        let text = self.text;
        let name = name_around(text, stem);
        self.done = name.end;
        let Some((link, value_at)) = link(text, &name).filter(|_| name.len() <= MAX_NAME_BYTES) else {
            return;
        };
        let in_query = before(text, name.start, 1).ends_with(['?', '&']);
        let own_role = names::role(&text[name.clone()]);
        let enclosing =
            (own_role == Some(Role::Value)).then(|| self.siblings.enclosing_name(name.start)).flatten();
        let kind = match enclosing.map_or(own_role, names::role) {
            Some(Role::Secret(kind)) => kind,
            Some(Role::Identifier | Role::Project) => SecretKind::CloudId,
            Some(Role::Value) if self.siblings.make_value_secret(&name) => SecretKind::Secret,
            Some(Role::Data) if self.siblings.make_data_secret(name.start) => SecretKind::Secret,
            _ if in_query && matches!(&text[name.clone()], "key" | "code") => SecretKind::Token,
            _ => return,
        };

        let mut values = Vec::new();
        let end = match link {
            Link::Element => element(text, value_at, &mut values),
            Link::Colon if self.opens_secret_mapping(&name, value_at) => {
                yaml_mapping(text, value_at, &mut values)
            }
            _ => literals::read(text, value_at, &mut values),
        };
        // `auth { … }` and `"signature": {…}` hold settings. Their fields speak for themselves,
        // but there a long random one is no mere id or hash.
        let is_object = values.iter().any(|value| value.form == Form::Field);
        if is_object && !names::holds_secrets(&text[name.clone()]) {
            let is_long_hex =
                |value: &str| value.len() >= 32 && value.bytes().all(|byte| byte.is_ascii_hexdigit());
            found.extend(
                values
                    .into_iter()
                    .map(|value| (value.range, kind))
                    .filter(|(range, _)| is_long_hex(&text[range.clone()])),
            );
            return;
        }
        if kind != SecretKind::CloudId {
            self.done = self.done.max(end);
        }
        for Literal { range, form } in values {
            let range = past_scheme(text, range);
            let range = if form == Form::Bare { bare_value(text, &name, link, range) } else { Some(range) };
            let Some(range) = range.filter(|range| !literals::is_harmless(&text[range.clone()])) else {
                continue;
            };
            let value = &text[range.clone()];
            let is_wanted = match kind {
                SecretKind::CloudId => {
                    is_identifier(enclosing.unwrap_or(&text[name.clone()]), value) || is_uuid(value)
                }
                // A signed request's parts are found one by one, and an ARN only points at a secret.
                _ => {
                    !value.starts_with("AWS4-HMAC")
                        && !value.starts_with("arn:")
                        && !value.starts_with("-----BEGIN")
                }
            };
            if is_wanted {
                self.done = self.done.max(range.end);
                found.push((range, kind));
            }
        }
    }

    fn opens_secret_mapping(&self, name: &Range<usize>, value_at: usize) -> bool {
        after(self.text, value_at, 1) == "\n" && names::role(&self.text[name.clone()]) == Some(Role::Data)
    }
}

fn name_around(text: &str, stem: usize) -> Range<usize> {
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let mut name = run_around(text, stem, is_name_byte);
    // A path goes on after an index: `.secret[0].value`.
    while let Some(rest) = after(text, name.end, 8).strip_prefix('[')
        && let Some(digits) =
            rest.find(']').filter(|&end| rest[..end].bytes().all(|byte| byte.is_ascii_digit()))
    {
        name.end += digits + 2;
        name.end += text.as_bytes()[name.end..].iter().take_while(|&&byte| is_name_byte(byte)).count();
    }
    past_escape(text, name)
}

fn link(text: &str, name: &Range<usize>) -> Option<(Link, usize)> {
    let rest = after(text, name.end, 120);
    let at = |remaining: &str| name.end + rest.len() - remaining.len();
    if let Some(content) = rest.strip_prefix('>') {
        return before(text, name.start, 1).ends_with('<').then(|| (Link::Element, at(content)));
    }
    let closed = rest.strip_prefix(['"', '\'']).map_or(rest, |rest| rest.strip_prefix(']').unwrap_or(rest));
    let sign = closed.trim_ascii_start();
    let is_spaced = sign.len() < closed.len();
    match sign.as_bytes() {
        [b'=', b'=' | b'~', ..] | [b':', b':' | b'/', ..] => None,
        [b'=', b'>', ..] | [b':', b'=', ..] => Some((Link::Spaced, at(&sign[2..]))),
        [b'=', ..] => Some((if is_spaced { Link::Spaced } else { Link::Tight }, at(&sign[1..]))),
        [b':', ..] => Some((Link::Colon, at(&sign[1..]))),
        _ if !text[name.clone()].starts_with('-') => None,
        // A list of arguments, on one line or, as in a plan, on several.
        [b',', ..] => {
            let next = sign[1..].trim_start_matches([' ', '\t', '\n', '+', '-']);
            (next.starts_with('"') && !next.starts_with("\"-")).then(|| (Link::Flag, at(next)))
        }
        [next, ..] if is_spaced && *next != b'-' => Some((Link::Flag, at(sign))),
        _ => None,
    }
}

fn element(text: &str, at: usize, values: &mut Vec<Literal>) -> usize {
    let rest = after(text, at, 64 << 10);
    let (start, closer) = match rest.strip_prefix("<![CDATA[") {
        Some(content) => (rest.len() - content.len(), "]]>"),
        None => (0, "<"),
    };
    let end = rest[start..].find(closer).map_or(0, |length| start + length);
    if rest[end..].starts_with("</") || start > 0 {
        values.push(Literal { range: at + start.min(end)..at + end, form: Form::Block });
    }
    at + end
}

/// The values of an indented YAML mapping, without its keys.
fn yaml_mapping(text: &str, at: usize, values: &mut Vec<Literal>) -> usize {
    let end = literals::indented(text, at, values);
    for value in values {
        value.range.start += text[value.range.clone()].find(": ").map_or(0, |key| key + 2);
    }
    end
}

fn past_scheme(text: &str, range: Range<usize>) -> Range<usize> {
    let value = text[range.clone()].trim_start_matches('[');
    SCHEMES
        .iter()
        .find_map(|scheme| value.strip_prefix(scheme))
        .map_or(range.clone(), |rest| range.end - rest.len()..range.end)
}

/// Where an unquoted value ends, if it is a value at all and not prose or an expression.
fn bare_value(text: &str, name: &Range<usize>, link: Link, line: Range<usize>) -> Option<Range<usize>> {
    let lead = before(text, name.start, 200).rsplit('\n').next().unwrap_or_default();
    let rest = text[line.clone()].trim_end();
    let ends: &[char] = match lead.chars().next_back() {
        Some('?' | '&') => &['&', ' ', '\'', '\\', ')', '#'],
        Some(';') => &[';', '\'', '\\'],
        // A number or a literal in JSON.
        Some('"') if text[name.end..].starts_with('"') => &[',', '}', ']', ' '],
        _ => &[' ', '\t', '\''],
    };
    let word = rest.split(ends).next().unwrap_or_default();
    let word =
        word.split("\\n").next().unwrap_or_default().trim_end_matches([',', ';', ')', ']', '}', '\\', '`']);
    let word = if link == Link::Tight { up_to_next_field(word) } else { word };
    // The first line of a text that another program quoted starts after the quote.
    let starts_line = (lead.trim_start_matches([' ', '\t', '-', '+', '>', '<']).is_empty()
        || lead.ends_with(":\""))
        && !text[name.clone()].contains('.');
    let is_alone = word.len() + 1 >= rest.len();
    let is_prose = word.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-.:'(/".contains(&byte))
        || word.ends_with(':');
    let is_header = ["cookie", "authorization"]
        .iter()
        .any(|header| text[name.clone()].to_ascii_lowercase().ends_with(header));
    let length = match link {
        _ if is_expression(word) || rest.starts_with("${") => return None,
        // A log's message or empty field, with the next field after it.
        Link::Tight | Link::Colon if text[..line.start].ends_with(' ') && is_field(word) && !starts_line => {
            return None;
        }
        Link::Colon if lead.rsplit([' ', '"', '=']).next().is_some_and(|word| word.contains("arn:")) => {
            return None;
        }
        // What follows the key id in a signed request is its date and region.
        Link::Tight if word.ends_with("/aws4_request") => word.find('/')?,
        Link::Colon if starts_line && is_header => rest.len(),
        Link::Colon | Link::Spaced if starts_line && is_alone => word.len(),
        // A passphrase, as opposed to a sentence about one.
        Link::Colon
            if starts_line
                && rest.split(' ').count() <= 4
                && !rest.contains([':', '#', '('])
                && rest.contains(|c: char| c.is_ascii_digit() || "!$%&*@".contains(c)) =>
        {
            rest.len()
        }
        Link::Colon
            if !text[..line.start].ends_with(' ') && lead.ends_with(['[', '{', ' ']) && word.len() >= 4 =>
        {
            word.len()
        }
        Link::Colon | Link::Spaced if is_prose || word.len() < 6 => return None,
        Link::Flag if is_prose && word.len() < 6 => return None,
        _ => word.len(),
    };
    Some(line.start..line.start + length)
}

/// The first field of a form or a connection string has no separator before it to tell them by.
fn up_to_next_field(word: &str) -> &str {
    let starts_field = |&(at, _): &(usize, &str)| {
        let name = word[at + 1..]
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte))
            .count();
        name >= 4 && word[at + 1 + name..].starts_with('=')
    };
    word.match_indices(['&', ';']).find(starts_field).map_or(word, |(at, _)| &word[..at])
}

fn is_field(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_lowercase() || b"_.@".contains(&byte)))
}

/// `var.password`, `random_password.db.result` and their like.
fn is_expression(word: &str) -> bool {
    const ROOTS: [&str; 9] = ["var", "local", "module", "data", "each", "self", "ephemeral", "cty", "os"];
    word.split_once('.').is_some_and(|(root, rest)| {
        let is_type = root.contains('_')
            && root.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_');
        ROOTS.contains(&root) || is_type && rest.contains(['.', '['])
    })
}

pub fn is_uuid(value: &str) -> bool {
    value.len() == 36
        && value.bytes().enumerate().all(|(at, byte)| match at {
            8 | 13 | 18 | 23 => byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        })
}

fn is_identifier(name: &str, value: &str) -> bool {
    let is_slug = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    match names::role(name) {
        Some(Role::Project) => is_slug && (6..=40).contains(&value.len()),
        _ => value.len() >= 16 && value.bytes().all(|byte| byte.is_ascii_hexdigit()),
    }
}
