//! Values under telling names, in HCL, JSON, YAML, XML, forms, headers, flags and Go dumps.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::key_names::{self, Role};
use super::links::{Link, bare_value, link, name_around};
use super::literals::{self, Form, Literal};
use super::siblings::Siblings;
use super::stores::Stores;
use super::{Found, after, before, columns, hosts, logins};
use crate::redact::{SecretKind, ordinary};

const MAX_NAME_BYTES: usize = 200;
const SCHEMES: [&str; 9] =
    ["Bearer ", "Basic ", "token ", "Token ", "SSWS ", "ApiKey ", "SharedKey ", "GenieKey ", "Splunk "];

pub struct Detector<'t> {
    text: &'t str,
    /// Names before this offset have been dealt with.
    done: usize,
    /// A log repeats its names over and over.
    roles: FxHashMap<&'t str, Option<Role>>,
    siblings: Siblings<'t>,
    stores: Stores,
}

impl<'t> Detector<'t> {
    pub fn new(text: &'t str, stores: Stores) -> Self {
        Self { text, done: 0, roles: FxHashMap::default(), siblings: Siblings::new(text), stores }
    }

    pub fn look_at(&mut self, stem: usize, found: &mut Found) {
        if stem < self.done {
            return;
        }
        let text = self.text;
        let name = name_around(text, stem);
        self.done = name.end;
        if name.len() > MAX_NAME_BYTES {
            return;
        }
        let Some((link, value_at)) = link(text, &name) else {
            let may_head_column = text[name.end..].starts_with([',', '\n']);
            if may_head_column && matches!(self.role(&text[name.clone()]), Some(Role::Secret(_)) | None) {
                self.look_for_columns(&name, found);
            }
            return;
        };
        if link == Link::Gap {
            return self.look_across_gap(&name, value_at, found);
        }
        let Some(role) = self.role_in_place(&name, value_at) else { return };

        let mut values = Vec::new();
        let end = match link {
            Link::Element => element(text, value_at, &mut values),
            Link::Colon if text[value_at..].starts_with('\n') && is_secret(role) => {
                value_below(text, &name, value_at, &mut values)
            }
            _ => literals::collect(text, value_at, &mut values),
        };
        // `auth { … }` and `"signature": {…}` hold settings. Their fields speak for themselves,
        // but there a long random one is no mere id or hash.
        let is_object = values.iter().any(|value| value.form == Form::Field);
        if is_object && !(is_secret(role) && key_names::holds_secrets(&text[name.clone()])) {
            let is_key = |value: &Literal| is_secret(role) && is_hex(&text[value.range.clone()], 32);
            found.extend(values.into_iter().filter(is_key).map(|value| (value.range, SecretKind::Secret)));
            return;
        }
        // What is left in a collection of likely secrets may have telling names of its own.
        if matches!(role, Role::Secret(_)) && !is_object {
            self.done = self.done.max(end);
        }
        for Literal { range, form } in values {
            let range = past_scheme(text, range);
            let range = if form == Form::Bare { bare_value(text, &name, link, range) } else { Some(range) };
            let Some(range) = range.filter(|range| !literals::is_harmless(&text[range.clone()])) else {
                continue;
            };
            if role == Role::Host {
                hosts::look_at_start(text, range.start, found);
            } else if let Some(kind) = kind_of(&text[range.clone()], role) {
                self.done = self.done.max(if is_object { 0 } else { range.end });
                found.push((range, kind));
            }
        }
    }

    fn role(&mut self, name: &'t str) -> Option<Role> {
        *self.roles.entry(name).or_insert_with(|| key_names::role(name))
    }

    /// Returns the role of a name, or for a neutral one that which its surroundings give it.
    fn role_in_place(&mut self, name: &Range<usize>, value_at: usize) -> Option<Role> {
        const SECRET: Option<Role> = Some(Role::Secret(SecretKind::Secret));
        let text = self.text;
        match self.role(&text[name.clone()]) {
            Some(Role::Value) => {
                let is_string = after(text, value_at, 8).trim_ascii_start().starts_with('"');
                match self.siblings.enclosing_name(name.start).and_then(|enclosing| self.role(enclosing)) {
                    Some(role @ Role::Secret(_)) => Some(role),
                    _ if self.siblings.make_value_secret(name) => SECRET,
                    None if is_string && self.stores.hold(name.start) => Some(Role::LikelySecret),
                    enclosing => enclosing,
                }
            }
            Some(Role::Data) if self.stores.hold(name.start) => SECRET,
            Some(Role::Data) => None,
            None if before(text, name.start, 1).ends_with(['?', '&']) => {
                matches!(&text[name.clone()], "key" | "code").then_some(Role::Secret(SecretKind::Token))
            }
            role => role,
        }
    }

    /// Looks at a value that only white space ties to its name.
    ///
    /// Any word may follow a name in a sentence, so the value has to look like a secret.
    fn look_across_gap(&mut self, name: &Range<usize>, value_at: usize, found: &mut Found) {
        let text = self.text;
        let Some(Role::Secret(kind)) = self.role(&text[name.clone()]) else { return };
        let rest = after(text, value_at, 200);
        let rest = rest.strip_prefix("is ").unwrap_or(rest);
        let start = value_at + after(text, value_at, 200).len() - rest.len();
        let range = if rest.starts_with(['"', '\'', '`']) {
            literals::quoted(text, start)
        } else {
            let word = rest.split([' ', '\n', '"', '\\']).next().unwrap_or_default();
            start..start + word.trim_end_matches(['.', ',', ':', ')']).len()
        };
        let value = &text[range.clone()];
        let is_table_row = value_at - name.end >= 2
            && (name.start == 0 || text[..name.start].ends_with('\n'))
            && text[range.end..].split('\n').next().is_some_and(|tail| tail.is_empty());
        if !literals::is_harmless(value)
            && (ordinary::looks_chosen(value) && !value.contains('/') || is_table_row && may_be_secret(value))
        {
            found.push((range, kind));
        }
    }

    fn look_for_columns(&mut self, name: &Range<usize>, found: &mut Found) {
        let is_cell =
            self.text[name.end..].starts_with(',') || before(self.text, name.start, 30).contains(',');
        if is_cell {
            self.done = self.done.max(columns::look_at(self.text, name.start, found));
        }
    }
}

fn is_secret(role: Role) -> bool {
    matches!(role, Role::Secret(_) | Role::LikelySecret)
}

/// Returns the kind of a value, if it is what its name's role leads one to expect.
fn kind_of(value: &str, role: Role) -> Option<SecretKind> {
    // A signed request's parts are found one by one, and an ARN only points at a secret.
    let is_found_otherwise = ["AWS4-HMAC", "arn:", "-----BEGIN"].iter().any(|start| value.starts_with(start));
    let digits = value.trim_start_matches('-');
    let is_long_number = digits.len() >= 7 && digits.bytes().all(|byte| byte.is_ascii_digit());
    let is_slug = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    match role {
        _ if is_found_otherwise => None,
        Role::Secret(kind) => Some(kind),
        Role::LikelySecret => may_be_secret(value).then_some(SecretKind::Secret),
        _ if is_uuid(value) => Some(SecretKind::CloudId),
        // An AWS account's number has its own kind.
        Role::Identifier | Role::Tenant if is_hex(value, 16) || is_long_number && value.len() != 12 => {
            Some(SecretKind::CloudId)
        }
        Role::Project if is_slug && (6..=40).contains(&value.len()) => Some(SecretKind::CloudId),
        Role::Login => logins::is_personal(value).then_some(SecretKind::UserName),
        Role::Organisation | Role::Tenant => logins::is_personal(value).then_some(SecretKind::Organisation),
        _ => None,
    }
}

/// Whether a value is anything but a setting, a number, a time or a path.
fn may_be_secret(value: &str) -> bool {
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit() || b".:+-TZhms".contains(&byte));
    let is_place =
        value.starts_with(['/', '.', '~']) || value.starts_with("projects/") || value.contains("://");
    value.len() >= 4 && !is_number && !is_place && !ordinary::is_ordinary(value)
}

fn is_hex(value: &str, length: usize) -> bool {
    value.len() >= length && value.bytes().all(|byte| byte.is_ascii_hexdigit())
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

/// Reads what follows a colon at the end of a line: nested YAML, or a value that was wrapped away.
fn value_below(text: &str, name: &Range<usize>, at: usize, values: &mut Vec<Literal>) -> usize {
    if literals::starts_with_connective(text, at) {
        return literals::collect(text, at, values);
    }
    let end = yaml_below(text, at, values);
    if !values.is_empty() {
        return end;
    }
    // A lone word at the margin cannot follow an indented key in YAML.
    let next_line = after(text, at + 1, 200).lines().next().unwrap_or_default();
    if text[..name.start].ends_with("  ") && !next_line.contains([' ', ':', '"']) && may_be_secret(next_line)
    {
        values.push(Literal { range: at + 1..at + 1 + next_line.len(), form: Form::Block });
        return at + 1 + next_line.len();
    }
    literals::collect(text, at, values)
}

/// Returns the values of an indented YAML mapping or list, or the one scalar that stands on the next line.
fn yaml_below(text: &str, at: usize, values: &mut Vec<Literal>) -> usize {
    let mut lines = Vec::new();
    let end = literals::indented(text, at, &mut lines);
    for Literal { range, .. } in lines {
        let line = text[range.clone()].trim_end();
        let (form, value) = match line.split_once(": ") {
            _ if line.ends_with(':') || line.starts_with('#') => continue,
            Some((key, _)) if key_names::is_label(key) => continue,
            Some((_, value)) => (Form::Field, value),
            None => (Form::Block, line),
        };
        let start = range.start + line.len() - value.trim_start_matches(['"', '\'']).len();
        let content = value.trim_matches(['"', '\'']);
        if !matches!(content, "|" | "|-" | ">" | ">-") {
            values.push(Literal { range: start..start + content.len(), form });
        }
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

pub fn is_uuid(value: &str) -> bool {
    value.len() == 36
        && value.bytes().enumerate().all(|(at, byte)| match at {
            8 | 13 | 18 | 23 => byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        })
}
