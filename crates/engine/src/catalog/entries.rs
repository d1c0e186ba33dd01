//! Reads the catalog's files. They are compiled in, so a fault in one is a panic that every test meets.

use std::str::FromStr;

use crate::model::cause::Cause;
use crate::model::enums::{ErrorKind, Owner};
use crate::model::fixed_message::{FixedMessage, Source};

/// Returns the entries of a file. Each is an `[id]` line and `key: value` lines.
pub fn parse(source: Source, file: &'static str) -> Vec<FixedMessage> {
    let mut messages: Vec<FixedMessage> = Vec::new();
    for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(id) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            messages.push(blank(id, source));
        } else if let Some(message) = messages.last_mut()
            && let Some((key, value)) = line.split_once(':')
        {
            set(message, key, value.trim_start());
        } else {
            panic!("a line of the catalog belongs to no entry: {line}");
        }
    }
    messages
}

fn blank(id: &'static str, source: Source) -> FixedMessage {
    let kind = match source {
        Source::Core | Source::Opentofu => ErrorKind::CoreError,
        Source::Framework | Source::Sdkv2 | Source::AnyProvider => ErrorKind::ProviderError,
    };
    FixedMessage {
        id,
        source,
        kind,
        headlines: Vec::new(),
        details: Vec::new(),
        has_with_line: false,
        lacks_prefix: false,
        declares_owner: false,
        cause: Cause::Undetermined,
        owner: Owner::Unknown,
        next_step: None,
        meaning: "",
        reporter: Vec::new(),
        maintainer: Vec::new(),
        example: "",
    }
}

fn set(message: &mut FixedMessage, key: &str, value: &'static str) {
    match (key, value) {
        ("headline", _) => message.headlines.extend(alternatives(value)),
        ("detail", _) => message.details.extend(alternatives(value)),
        ("kind", _) => message.kind = word(value),
        ("with_line", "yes") => message.has_with_line = true,
        ("without_prefix", "yes") => message.lacks_prefix = true,
        ("declares_owner", "yes") => message.declares_owner = true,
        ("cause", _) => message.cause = word(value),
        ("owner", _) => message.owner = word(value),
        ("next", "depends") => message.next_step = None,
        ("next", _) => message.next_step = Some(word(value)),
        ("means", _) => message.meaning = value,
        ("reporter", _) => message.reporter.push(value),
        ("maintainer", _) => message.maintainer.push(value),
        ("example", _) => message.example = value,
        _ => panic!("the catalog's entry {} has an unknown line: {key}: {value}", message.id),
    }
}

fn alternatives(value: &'static str) -> impl Iterator<Item = &'static str> {
    value.split('|').map(str::trim)
}

fn word<T: FromStr>(value: &str) -> T {
    value.parse().unwrap_or_else(|_| panic!("the catalog has an unknown word: {value}"))
}
