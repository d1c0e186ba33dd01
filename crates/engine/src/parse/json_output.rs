//! Turns Terraform's machine-readable output into the text that the other parsers read.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::normalize::{Origin, unescape};
use crate::pattern;
use crate::redact::placeholder;

pattern!(DOCUMENT = r#"\{\s*"(?:format_version|valid)"\s*:"#);
pattern!(FIELD = r#""(@message|summary|detail|address)": ?"((?:[^"\\]|\\.)*)"#);

/// Returns the console or log text of a line of `-json` or `TF_LOG=json` output.
pub fn record_text(line: &str) -> Option<(String, Origin)> {
    let record = parse(line).map_or_else(|| salvage(line), |(record, _)| Some(record))?;
    if record["diagnostic"].is_object() {
        return Some((diagnostic(&record["diagnostic"]), Origin::Boxed));
    }
    let message = record["@message"].as_str()?;
    Some(match record["type"].as_str() {
        Some("version") => (message.replacen(' ', " v", 1), Origin::Plain),
        Some(_) => (message.to_owned(), Origin::Plain),
        None => match record["@module"].as_str().filter(|module| module.contains("terraform-provider-")) {
            Some(plugin) => (format!("{plugin}: {message}"), Origin::Log),
            None => (message.to_owned(), Origin::Log),
        },
    })
}

/// What is needed of the document that `validate -json` prints.
#[derive(Deserialize)]
struct Validation {
    #[serde(default)]
    diagnostics: Vec<Json>,
}

/// Returns the diagnostics of `validate -json`, in console form, each with its document's offset.
pub fn validations(text: &str) -> Vec<(usize, String)> {
    let mut diagnostics = Vec::new();
    if !text.contains("\"diagnostics\"") {
        return diagnostics;
    }
    let (mut done, mut failures) = (0, 0);
    for start in DOCUMENT.find_iter(text).map(|start| start.start()) {
        // Each failure may cost a reading of the rest.
        if start < done || failures >= 8 {
            continue;
        }
        match parse::<Validation>(&text[start..]) {
            Some((validation, length)) => {
                done = start + length;
                diagnostics.extend(validation.diagnostics.iter().map(|found| (start, diagnostic(found))));
            }
            None => failures += 1,
        }
    }
    diagnostics
}

/// Returns the JSON value that a redacted text starts with, and its length.
pub fn parse<T: DeserializeOwned>(text: &str) -> Option<(T, usize)> {
    let first = |text: &str| {
        let mut documents = serde_json::Deserializer::from_str(text).into_iter::<T>();
        Some((documents.next()?.ok()?, documents.byte_offset()))
    };
    first(text).or_else(|| first(&quote_placeholders(text)))
}

/// Quotes the placeholders that redacted numbers left outside any string. Without any, the result is empty.
fn quote_placeholders(text: &str) -> Cow<'_, str> {
    let mut quoted = String::new();
    let mut done = 0;
    for range in placeholder::ranges(text) {
        let lead = text[..range.start].trim_end_matches(' ');
        if lead.ends_with("\":")
            && !lead.ends_with("\\\":")
            && text[range.end..].starts_with([',', '}', '\n'])
        {
            quoted.extend([&text[done..range.start], "\"", &text[range.clone()], "\""]);
            done = range.end;
        }
    }
    if done == 0 { Cow::Borrowed("") } else { Cow::Owned(quoted + &text[done..]) }
}

/// Returns what can be read of a record that is cut short.
fn salvage(line: &str) -> Option<Json> {
    let fields: serde_json::Map<_, _> =
        FIELD.captures_iter(line).map(|field| (field[1].to_owned(), unescape(&field[2]).into())).collect();
    match fields.get("@message")?.as_str()? {
        _ if fields.contains_key("summary") && line.contains("\"error\"") => {
            Some(serde_json::json!({ "diagnostic": fields }))
        }
        message => Some(serde_json::json!({ "@message": message, "type": "cut" })),
    }
}

/// Writes a diagnostic as the console would.
fn diagnostic(diagnostic: &Json) -> String {
    let field = |pointer: &str| diagnostic.pointer(pointer).and_then(Json::as_str);
    let severity = if field("/severity") == Some("warning") { "Warning" } else { "Error" };
    let mut text = format!("{severity}: {}\n\n", field("/summary").unwrap_or_default());
    if let Some(address) = field("/address") {
        text.extend(["  with ", address, ",\n"]);
    }
    if let Some(file) = field("/range/filename") {
        let context = field("/snippet/context").map(|context| format!(", in {context}")).unwrap_or_default();
        let line = diagnostic.pointer("/range/start/line").and_then(Json::as_u64).unwrap_or(1);
        let code = field("/snippet/code").unwrap_or_default().replace('\n', " ");
        text.push_str(&format!("  on {} line {line}{context}:\n   1: {code}\n", file.replace(' ', "_")));
    }
    format!("{}\n\n{}\n", text.trim_end(), field("/detail").unwrap_or_default())
}
