//! The cause `server_default`: the remote system filled in a value.

use super::rule::{Fit, Rule, When, is_bookkeeping, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage, Symptom};
use crate::model::value::Value;

pub static RULE: Rule = Rule {
    cause: Cause::ServerDefault,
    title: "The remote system filled in a value",
    explanation: "The configuration leaves the attribute out, and the API gives it a default or adds keys \
        or elements of its own. The provider copies those into the state, although its schema does \
        not say that it may choose the value.",
    summary: "The remote system filled in {attribute} of {resource}, which the configuration leaves \
        out.",
    test,
    owner: |_| Owner::Provider,
    next_step: recurs,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The configuration shows whether {attribute} was ever set, and the API's documentation \
        whether it has a default.",
    reporter: &[
        (When::Always, "Try setting {attribute} explicitly to the value that the remote system chose."),
        (When::Drift, "Or try listing it under `lifecycle { ignore_changes }`."),
    ],
    maintainer: &[
        (When::Sdk, "Make {attribute} `Optional` and `Computed`."),
        (
            When::Framework,
            "Make {attribute} `Optional` and `Computed`. If the default is fixed, try a `Default` \
             such as `stringdefault.StaticString`.",
        ),
    ],
    priority: 40,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    if observation.symptom == Symptom::SetMismatch {
        let is_new = observation.leaves.first()?.relation == Relation::Added;
        return (is_new && observation.stage == Stage::Apply).then_some(Fit::Suggests);
    }
    let leaf = observation.lead_in(&[Stage::Apply, Stage::Drift], Relation::Added)?;
    // In a plan, the argument may just have been removed on purpose.
    let is_certain = observation.stage == Stage::Apply && leaf.planned == Value::Null && !leaf.in_document;
    let is_bookkeeping = is_bookkeeping(leaf);
    Some(if is_certain && !is_bookkeeping { Fit::Proves } else { Fit::Suggests })
}
