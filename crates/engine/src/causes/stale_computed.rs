//! The cause `stale_computed`: a computed value was planned as unchanged.

use super::rule::{Fit, IS_NESTED, Rule, When, is_bookkeeping};
use crate::diff::shapes;
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Operation, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage};

pub static RULE: Rule = Rule {
    cause: Cause::StaleComputed,
    title: "A computed value was planned as unchanged",
    explanation: "A computed attribute, such as a timestamp, etag or revision, changes with every update. \
        The provider planned to keep its old value, and then returned the new one.",
    summary: "{attribute}[[ of {resource}]] changes on update, but the plan kept its old value.",
    test,
    owner: |_| Owner::Provider,
    next_step: |_| NextStep::ApplyAgain,
    needs: &[MissingInfo::ProviderVersion],
    how_to_confirm: "The configuration shows whether {attribute} is set by the reporter or only computed.",
    reporter: &[(
        When::Always,
        "The update itself went through. The error may come back with each later update, \
             until the provider is fixed.",
    )],
    maintainer: &[
        (
            When::All(&[When::Sdk, When::Unless(IS_NESTED)]),
            "Mark {attribute} as unknown whenever the resource changes, with `customdiff.ComputedIf`.",
        ),
        (
            When::All(&[When::Sdk, When::If(IS_NESTED)]),
            "Only a top-level computed attribute can be marked as unknown. Try `customdiff.ComputedIf` for \
             {top_attribute}, if that is computed.",
        ),
        (
            When::Framework,
            "Remove `UseStateForUnknown` from {attribute}, or plan it as unknown in `ModifyPlan` whenever the \
             resource changes.",
        ),
    ],
    priority: 20,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    let leaf = observation.lead_in(&[Stage::Apply], Relation::Replaced)?;
    // A create has no old value to keep, and a configured value is not computed.
    if observation.operation() == Some(Operation::Create) || observation.context.is_configured {
        return None;
    }
    let (planned, actual) = leaf.scalars()?;
    let moved_on = shapes::instant(planned)
        .zip(shapes::instant(actual))
        .is_some_and(|(planned, actual)| planned < actual);
    let counted_up =
        planned.parse::<u64>().is_ok_and(|planned| actual.parse() == Ok(planned.saturating_add(1)));
    let name_has = |stems: &[&str]| shapes::name_has(leaf.path.last_name(), stems);
    // A status that reads like a switch is one that people set.
    let is_switch = |value: &str| {
        ["enabled", "disabled", "on", "off", "true", "false"].contains(&value.to_lowercase().as_str())
    };
    let is_output = matches!(leaf.path.last_name(), "id" | "arn" | "status" | "state") && !is_switch(planned);
    if is_bookkeeping(leaf) && (moved_on || counted_up) {
        Some(Fit::Proves)
    } else if is_bookkeeping(leaf)
        || moved_on
        || is_output
        || counted_up && name_has(&["version"])
        || leaf.path.0.len() > 1 && matches!(leaf.path.attribute(), Some("metadata" | "status"))
        || shapes::is_digest(planned) && shapes::is_digest(actual)
    {
        Some(Fit::Suggests)
    } else {
        name_has(&["url", "version", "id", "arn", "count", "endpoint"]).then_some(Fit::Possible)
    }
}
