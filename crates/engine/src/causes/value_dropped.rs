//! The cause `value_dropped`: a configured value did not come back.

use super::rule::{Fit, Rule, When, is_bookkeeping, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage, Symptom};
use crate::model::value::Value;

pub static RULE: Rule = Rule {
    cause: Cause::ValueDropped,
    title: "A configured value did not come back",
    explanation: "The configuration sets a value, key or element, and the provider's read returns nothing \
        for it. Either the request leaves it out, the API ignores it, or the API never returns it \
        and the provider overwrites it with nothing.",
    summary: "{attribute}[[ of {resource}]] is configured, but did not come back from the provider.",
    test,
    owner: |_| Owner::Provider,
    next_step: recurs,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration, MissingInfo::Trace],
    how_to_confirm: "A trace shows whether the request held {attribute}, and whether the response did.",
    reporter: &[
        (
            When::Always,
            "Check in the remote system whether {attribute} took effect. If it did not, try \
             removing the argument.",
        ),
        (When::Drift, "If it did, try listing it under `lifecycle { ignore_changes }`."),
    ],
    maintainer: &[
        (
            When::Always,
            "Check that Create and Update put {attribute} into the request: a value that comes back empty was \
             often never sent. If the create call ignores it, follow that with an update.",
        ),
        (
            When::Framework,
            "If it is sent and the API does not return it, keep the planned value in the state. If the API \
             ignores it with these settings, refuse it with a validator.",
        ),
        (
            When::Sdk,
            "If it is sent and the API does not return it, do not call `d.Set` for it. If the API returns it, \
             check that Read sets it.",
        ),
    ],
    priority: 30,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    if !matches!(observation.stage, Stage::Apply | Stage::Drift) {
        return None;
    }
    let leaf = observation.leaves.first()?;
    // Nothing shows whether a hidden value is new, and the complaint is then the replacement.
    if observation.forces_replacement && leaf.planned == Value::described("sensitive") {
        return None;
    }
    let is_certain = observation.stage == Stage::Apply && leaf.actual == Value::Null && !leaf.in_document;
    match (&observation.symptom, leaf.relation) {
        (Symptom::SetMismatch, Relation::Removed) if leaf.planned.scalar().is_some() => Some(Fit::Suggests),
        (Symptom::SetMismatch, Relation::Removed) => Some(Fit::Possible),
        (Symptom::Values, Relation::Removed) if is_certain && !is_bookkeeping(leaf) => Some(Fit::Proves),
        (Symptom::Values, Relation::Removed) => Some(Fit::Suggests),
        (Symptom::Values, Relation::Replaced)
            if leaf.actual.is_empty() && observation.stage == Stage::Apply =>
        {
            Some(Fit::Possible)
        }
        _ => None,
    }
}
