//! Attributes that providers declare sensitive, where configuration or an error shows their values.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Found, after, literals};
use crate::redact::SecretKind;

/// What stands before the type of a block.
pub const BLOCKS: [&str; 4] = ["resource \"", "data \"", "ephemeral \"", "provider \""];
/// What stands before the address of a resource whose values an error goes on to print.
pub const MESSAGES: [&str; 4] = ["changes to ", " plan for ", "new value for ", "invalid value for "];
const BLOCK_REACH: usize = 16 << 10;
const MESSAGE_REACH: usize = 8 << 10;

static TABLE: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let rows = include_str!("sensitive_attributes.tsv").lines().filter(|row| !row.starts_with('#'));
    rows.filter_map(|row| row.split_once('\t')).collect()
});

/// The sensitive attributes of a resource type or a provider.
#[derive(Clone, Copy)]
pub struct Sensitive(&'static str);

impl Sensitive {
    pub fn for_type(type_name: &str) -> Option<Self> {
        const USUAL_PAYLOADS: &str =
            "value values result data data_json content payload plaintext text string_value secret_data key";
        // A provider that is not in the table still says by a type's name what it holds.
        let holds_secret = type_name
            .rsplit('_')
            .find(|word| !matches!(*word, "version" | "v1" | "v2"))
            .is_some_and(|word| matches!(word, "secret" | "secrets" | "password" | "token"));
        TABLE.get(type_name).copied().or(holds_secret.then_some(USUAL_PAYLOADS)).map(Self)
    }

    /// Returns the paths of the attributes, with dots after the names of nested blocks.
    pub fn paths(self) -> impl Iterator<Item = &'static str> {
        self.0.split(' ')
    }

    fn covers(self, path: &str) -> bool {
        self.paths()
            .any(|own| path.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    }
}

/// Reads the block whose type starts at `at`, and returns where it ends.
pub fn look_at_block(text: &str, at: usize, found: &mut Found) -> usize {
    let type_name = after(text, at, 120).split('"').next().unwrap_or_default();
    let Some(sensitive) = Sensitive::for_type(type_name) else { return at };
    let Some((head, body)) = after(text, at, BLOCK_REACH).split_once('\n') else { return at };
    // An error quotes a few numbered lines under `in resource "type" "name":`.
    let is_quotation = head.trim_end().ends_with("\":");
    if !is_quotation && !head.trim_end().ends_with('{') {
        return at;
    }
    let mut blocks = Vec::new();
    let mut start = at + head.len() + 1;
    let mut read_until = start;
    for line in body.split_inclusive('\n') {
        let line_start = start;
        start += line.len();
        let code = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t:+-~".contains(c));
        if line_start < read_until {
            continue;
        }
        if is_quotation && code.trim().is_empty() || code.starts_with('}') && blocks.pop().is_none() {
            break;
        }
        let name = code.split([' ', '=', '\t', '{']).next().unwrap_or_default();
        let value = code[name.len()..].trim_ascii_start().strip_prefix('=');
        let path = blocks.iter().copied().chain([name]).collect::<Vec<_>>().join(".");
        if let Some(value) = value
            && sensitive.covers(&path)
        {
            read_until = report(text, start - value.len(), found);
        } else if code.trim_end().ends_with('{') {
            blocks.push(name);
        }
    }
    start
}

/// Reads the message about the address that starts at `at`, and returns where it ends.
pub fn look_at_message(text: &str, at: usize, found: &mut Found) -> usize {
    let address = after(text, at, 400).split_ascii_whitespace().next().unwrap_or_default();
    let mut steps = address.split('.');
    let mut type_name = steps.next();
    while type_name == Some("module") {
        type_name = steps.nth(1);
    }
    let Some(sensitive) = type_name.and_then(Sensitive::for_type) else { return at };
    let message = after(text, at, MESSAGE_REACH);
    let end = ["Error: ", "Provider \"", "This is a bug"].iter().filter_map(|next| message.find(next)).min();
    let message = &message[..end.unwrap_or(message.len())];
    for (colon, _) in message.match_indices(':') {
        let word = message[..colon].rsplit([' ', '\n']).next().unwrap_or_default();
        if let Some(path) = word.strip_prefix('.')
            && sensitive.covers(&without_indexes(path))
        {
            report(text, at + colon + 1, found);
        }
    }
    at + message.len()
}

fn without_indexes(path: &str) -> String {
    path.split('[').map(|piece| piece.rsplit(']').next().unwrap_or_default()).collect()
}

fn report(text: &str, at: usize, found: &mut Found) -> usize {
    let mut values = Vec::new();
    let end = literals::collect(text, at, &mut values);
    let is_secret = |value: &literals::Literal| {
        value.form != literals::Form::Bare && !literals::is_harmless(&text[value.range.clone()])
    };
    found.extend(values.into_iter().filter(is_secret).map(|value| (value.range, SecretKind::Secret)));
    end
}
