//! Parses the failures of the shadow graph of Terraform 0.7 and 0.8, which ran everything twice and compared.

use std::ops::Range;

use crate::diff;
use crate::model::address::{Address, is_resource_type};
use crate::model::enums::ErrorKind;
use crate::model::observation::{Extent, Observation, Stage, Symptom};
use crate::model::path::{Path, Step};
use crate::model::value::Value;
use crate::parse::CompactText;
use crate::parse::go::{self, Go};
use crate::pattern;

pattern!(
    MESSAGE = r#"(?:"(?P<id>[^"]+)":?(?:state)?)?(?:hadunequal(?:configs|configurations|states|diffs)|unequaldiffs)\(real,thenshadow\):?"#,
    r#"|unknown'[a-z]+'(?:shadowvalue|call)(?:for"(?P<callee>[^"]+)")?|realandshadow(?:states|diffs)donotmatch"#,
    r"|(?P<banner>experimentalfeaturefailure|sometimestestsexperimentalfeatures)",
);
pattern!(IMPURE_CALL = r"(?-u)\b(timestamp|uuid|bcrypt|file)\(");

/// Returns an observation for each failure of the shadow graph.
pub fn find_errors(compact: &CompactText<'_>) -> Vec<Observation> {
    let text = compact.text();
    if !["unequal", "shadow", "experimentalfeature"].iter().any(|word| text.contains(word)) {
        return Vec::new();
    }
    let messages: Vec<_> = MESSAGE.captures_iter(text).collect();
    let ends = messages.iter().skip(1).map(|next| next.get_match().start()).chain([text.len()]);
    let read_one = |(message, end): (&regex::Captures<'_>, usize)| {
        let words = message.get_match().range();
        let extent = if message.name("banner").is_some() { Extent::Headline } else { Extent::Cut };
        let mut observation = Observation::new(ErrorKind::ShadowGraph, Stage::Replan, extent);
        if let Some(id) = message.name("id").or(message.name("callee")).filter(|id| id.len() <= 300) {
            let id: String = compact.original(id.range()).split_whitespace().collect();
            observation.resource_type = is_resource_type(&id).then(|| id.clone());
            observation.set_address(Address::parse(&id));
        }
        observation.evidence.push(compact.passage.quote(compact.range(words.clone())));
        if text[words.clone()].contains("unequal") {
            compare_dumps(compact, words.end..end, &mut observation);
        }
        observation
    };
    messages.iter().zip(ends).map(read_one).collect()
}

fn compare_dumps(compact: &CompactText<'_>, range: Range<usize>, observation: &mut Observation) {
    let text = compact.original(range).trim_start_matches('`');
    let real = go::parse(text);
    let shadow = go::parse(text[real.length..].trim_start_matches(|c: char| c.is_whitespace() || c == '`'));
    // `Raw` is the configuration before interpolation, and the same in both.
    let content = |dump: &Go| dump.field("Config").or(dump.field("Attributes")).unwrap_or(dump).to_value();
    let raw = real.value.field("Raw").map_or(Value::Absent, Go::to_value);

    if real.is_whole && shadow.is_whole {
        observation.extent = Extent::Whole;
        observation.set_leaves(diff::compare(
            &Path::default(),
            &content(&real.value),
            &content(&shadow.value),
        ));
        observation.context.impure_function =
            observation.leaves.iter().find_map(|leaf| impure_call(source(&raw, &leaf.path)));
        if !observation.leaves.is_empty() {
            observation.symptom = Symptom::Values;
        }
    } else {
        // A file is usually the same twice; the time never is.
        observation.context.impure_function = impure_call(&raw).filter(|function| function != "file");
    }
}

/// Returns the uninterpolated value at a path, or the nearest one above it.
fn source<'v>(raw: &'v Value, path: &Path) -> &'v Value {
    let mut value = raw;
    for step in &path.0 {
        value = match (value, step) {
            (Value::Map(fields), Step::Name(name)) => fields.get(name).unwrap_or(&Value::Absent),
            (Value::List(items), Step::Index(index)) => items.get(*index).unwrap_or(value),
            _ => break,
        };
    }
    value
}

fn impure_call(value: &Value) -> Option<String> {
    let source = value.to_string();
    let calls = IMPURE_CALL.captures_iter(&source).map(|call| call[1].to_owned());
    calls.min_by_key(|function| function == "file")
}
