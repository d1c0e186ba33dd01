//! The cause `server_default`: the remote system filled in a value.

use super::rule::{Condition, Fit, Rule, When, is_bookkeeping, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Operation, Owner};
use crate::model::leaf::{Leaf, Relation};
use crate::model::observation::{Observation, Stage, Symptom};
use crate::model::path::Step;
use crate::model::value::Value;

const IS_BLOCK: Condition = Condition {
    label: "For a whole block or element",
    test: |observation| {
        observation
            .leaves
            .first()
            .is_some_and(|leaf| observation.stage == Stage::Apply && leaf.changes_shape())
    },
};

const IS_IN_LIST_ON_UPDATE: Condition = Condition {
    label: "For an attribute of an element that an update added",
    test: |observation| {
        let is_in_list = |leaf: &Leaf| leaf.path.0.iter().any(|step| matches!(step, Step::Index(_)));
        observation.operation() != Some(Operation::Create)
            && observation.leaves.first().is_some_and(is_in_list)
    },
};

pub static RULE: Rule = Rule {
    cause: Cause::ServerDefault,
    title: "The remote system filled in a value",
    explanation: "The configuration leaves the attribute out, and the API gives it a default or adds keys \
        or elements of its own. The provider copies those into the state, although its schema does \
        not say that it may choose the value.",
    summary: "The remote system filled in {attribute}[[ of {resource}]], which the configuration leaves \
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
        (
            When::If(IS_BLOCK),
            "Where the API's answer is copied into the state, leave out the blocks, keys and elements of \
             {top_attribute} that the plan does not have.",
        ),
        (When::All(&[When::Sdk, When::Unless(IS_BLOCK)]), "Make {attribute} `Optional` and `Computed`."),
        (
            When::All(&[When::Framework, When::Unless(IS_BLOCK)]),
            "Make {attribute} `Optional` and `Computed`, with `UseStateForUnknown`. Or, where the API's \
             answer is copied into the state, leave it null if the plan has null.",
        ),
        (
            When::All(&[When::Framework, When::Unless(IS_BLOCK), When::If(IS_IN_LIST_ON_UPDATE)]),
            "If it is computed already, `UseStateForUnknown` has planned null for a new element, as it does \
             since 1.15.1. Use `UseNonNullStateForUnknown`.",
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
