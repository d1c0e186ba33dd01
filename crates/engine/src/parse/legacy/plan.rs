//! Parses plans as Terraform 0.11 and earlier print them: `key: "old" => "new"`.

use super::flatmap;
use crate::diff;
use crate::model::address::Address;
use crate::model::leaf::{Leaf, Relation};
use crate::model::observation::Observation;
use crate::model::path::Path;
use crate::model::value::Value;
use crate::normalize::unescape;
use crate::parse::Passage;
use crate::parse::plan::changes::PlannedChanges;
use crate::pattern;

pattern!(
    RESOURCE = r"(?m)^[ \t]*(?P<marker>[~!+-]|-/\+|<=)\s+(?P<address>[a-z][^\s:=]*\.[^\s:=]+)(?P<notes>(?:\s+\([a-z\s]+\))*)[ \t]*$"
);
pattern!(
    CHANGE = r#"^\s*(?P<key>[^\s:"][^\n"]*?):\s+(?:(?P<old>"(?:[^"\\]|\\.)*"|<[a-z]+>)\s+=>\s+)?(?P<new>"(?:[^"\\]|\\.)*"|<[a-z]+>)"#,
    r"(?P<notes>(?:\s+\([a-z\s]+\))*)",
);

/// Returns an observation for each resource that is updated or replaced.
pub fn find_changes(passage: &Passage) -> Vec<Observation> {
    let text = passage.text();
    if !text.contains("=>") {
        return Vec::new();
    }
    let resources: Vec<_> = RESOURCE.captures_iter(text).collect();
    let ends = resources.iter().skip(1).map(|next| next.get_match().start()).chain([text.len()]);
    let read_one = |(resource, end): (&regex::Captures<'_>, usize)| {
        let heading = resource.get_match().range();
        if !matches!(&resource["marker"], "~" | "!" | "-/+") {
            return None;
        }
        let address = Address::parse(&resource["address"])?;
        let changes = changes(&text[heading.end..end], resource["notes"].contains("tainted"))?;
        Some(changes.observe(Some(address), passage.quote(heading)))
    };
    resources.iter().zip(ends).filter_map(read_one).collect()
}

fn changes(mut text: &str, is_deliberate: bool) -> Option<PlannedChanges> {
    let mut changes = PlannedChanges { is_deliberate, ..PlannedChanges::default() };
    let mut entries = Vec::new();
    while let Some(change) = CHANGE.captures(text) {
        text = &text[change[0].len()..];
        let Some(key) = change.name("key").map(|key| key.as_str()).filter(|key| *key != "id") else {
            continue;
        };
        let (old, new) =
            (change.name("old").map_or(Value::text(""), |old| value(old.as_str())), value(&change["new"]));
        let attribute = Path::from_name(flatmap::attribute(key));
        if change["notes"].contains("forces") {
            let names = key.split('.').filter(|name| name.starts_with(char::is_alphabetic));
            changes.forcing.push(Path::parse(&names.collect::<Vec<_>>().join(".")));
        }
        if change["notes"].contains("changed") && old == new {
            changes.leaves.push(Leaf::new(attribute, old.clone(), new.clone(), Relation::NotShown));
        }
        entries.push((key, old, new));
    }
    // An empty string stands for a key that is not there, and a removed element keeps its zero values.
    let side = |pick: fn(&(&str, Value, Value)) -> Value| {
        Value::Map(flatmap::tree(
            entries.iter().map(|entry| (entry.0, pick(entry))).filter(|(_, value)| *value != Value::text("")),
        ))
    };
    let (before, after) = (side(|entry| entry.1.clone()), side(|entry| entry.2.clone()));
    changes.leaves.extend(diff::compare(&Path::default(), &after, &before));
    if changes.leaves.is_empty() {
        let counts = entries.iter().filter(|(_, old, new)| old != new);
        changes.leaves.extend(
            counts.flat_map(|(key, old, new)| {
                diff::compare(&Path::from_name(flatmap::attribute(key)), new, old)
            }),
        );
    }
    (!entries.is_empty()).then_some(changes)
}

fn value(source: &str) -> Value {
    let content = source.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')).unwrap_or(source);
    match content {
        "<sensitive>" => Value::described("sensitive"),
        "<computed>" => Value::Unknown(None),
        _ => flatmap::scalar(&unescape(&content.replace('\n', " ")), false),
    }
}
