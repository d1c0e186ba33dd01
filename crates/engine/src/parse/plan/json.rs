//! Parses plans as `terraform show -json` gives them.

use serde_json::Value as Json;

use super::changes::PlannedChanges;
use crate::diff;
use crate::model::address::{Address, Provider};
use crate::model::observation::Observation;
use crate::model::path::{Path, Step};
use crate::model::value::Value;
use crate::normalize::ResourceChanges;
use crate::parse::{Passage, json_output};

/// Reads plans one resource at a time, so that a plan may span any number of passages.
#[derive(Default)]
pub struct PlanReader(ResourceChanges);

impl PlanReader {
    /// Returns the updates and replacements that end in this passage.
    pub fn read(&mut self, passage: &Passage) -> Vec<Observation> {
        let mut observations = Vec::new();
        self.0.read(passage.text().as_bytes(), |at, change| {
            if let Some((resource, _)) = json_output::parse(&String::from_utf8_lossy(change)) {
                observations.extend(read_resource(passage, at, &resource));
            }
        });
        observations
    }
}

fn read_resource(passage: &Passage, at: usize, resource: &Json) -> Option<Observation> {
    let change = &resource["change"];
    let actions: Vec<_> = change["actions"].as_array()?.iter().filter_map(Json::as_str).collect();
    if actions != ["update"] && actions.len() != 2 {
        return None;
    }
    let step = |step: &Json| step.as_str().map(|name| Step::Name(name.to_owned()));
    let path = |steps: &Json| Path(steps.as_array().into_iter().flatten().filter_map(step).collect());
    let changes = PlannedChanges {
        leaves: diff::compare(
            &Path::default(),
            &with_unknowns(&change["after"], &change["after_unknown"]),
            &(&change["before"]).into(),
        ),
        forcing: change["replace_paths"].as_array().into_iter().flatten().map(path).collect(),
        is_deliberate: resource["action_reason"]
            .as_str()
            .is_some_and(|reason| reason != "replace_because_cannot_update"),
        ..PlannedChanges::default()
    };
    let address = Address::parse(resource["address"].as_str()?)?;
    let evidence = passage.remark(at, format!("{}: {}", address.text, actions.join(", then ")));
    let provider = resource["provider_name"].as_str().and_then(Provider::parse);
    Some(Observation { provider, ..changes.observe(Some(address), evidence) })
}

/// Converts a value, with its unknown parts. `unknown` mirrors it, and is `true` in their places.
fn with_unknowns(value: &Json, unknown: &Json) -> Value {
    match (value, unknown) {
        (_, Json::Bool(true)) => Value::Unknown(None),
        (Json::Array(items), _) => Value::List(
            items.iter().enumerate().map(|(index, item)| with_unknowns(item, &unknown[index])).collect(),
        ),
        (Json::Object(fields), Json::Object(unknowns)) => {
            let keys = fields.keys().chain(unknowns.keys().filter(|key| !fields.contains_key(*key)));
            Value::Map(keys.map(|key| (key.clone(), with_unknowns(&value[key], &unknown[key]))).collect())
        }
        _ => value.into(),
    }
}
