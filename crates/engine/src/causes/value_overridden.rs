//! The cause `value_overridden`: the remote system chose another value.

use super::rule::{Condition, Fit, Rule, When, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage};
use crate::model::path::Step;
use crate::model::value::Value;

const CAME_BACK_ZERO_OR_SWITCHED: Condition = Condition {
    label: "For a boolean, or a value that came back as zero",
    test: |observation| {
        observation
            .leaves
            .first()
            .is_some_and(|leaf| matches!(leaf.actual, Value::Bool(_)) || leaf.actual.is_empty())
    },
};

pub static RULE: Rule = Rule {
    cause: Cause::ValueOverridden,
    title: "The remote system chose another value",
    explanation: "The configuration asks for one value, and the API or the provider returns a materially \
        different one: it was clamped to a limit, overruled by a policy or another argument, or \
        not yet in effect when the provider read it back.",
    summary: "{attribute}[[ of {resource}]] came back with another value than the configured one.",
    test,
    owner: |_| Owner::Provider,
    next_step: recurs,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration, MissingInfo::Trace],
    how_to_confirm: "A trace shows what was sent for {attribute}, and what the API answered.",
    reporter: &[(
        When::Always,
        "Try setting {attribute} to the value that came back, or find the limit or setting \
             that overrules it.",
    )],
    maintainer: &[
        (
            When::If(CAME_BACK_ZERO_OR_SWITCHED),
            "Check that Create and Update both send {attribute}: it may be missing from one, be dropped by \
             `omitempty`, or need an update call after the create. If the planned value is a `Default` that \
             the API overrules, remove that default.",
        ),
        (
            When::Unless(CAME_BACK_ZERO_OR_SWITCHED),
            "Check that Create and Update both send {attribute}, and that the state gets it from the right \
             field of a response that already shows the change. If the planned value was not configured, plan \
             it as unknown.",
        ),
        (When::Sdk, "If the API will not keep the value, refuse it with `ValidateDiagFunc`."),
        (When::Framework, "If the API will not keep the value, refuse it with `Validators`."),
    ],
    priority: 10,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    if observation.stage != Stage::Apply {
        return None;
    }
    let leaf = observation.lead()?;
    match leaf.relation {
        Relation::Replaced if matches!(leaf.path.0.last(), Some(Step::Index(_))) && !leaf.in_document => {
            Some(Fit::Possible)
        }
        Relation::Replaced | Relation::KeyReplaced => Some(Fit::Suggests),
        Relation::Respelled(spelling) if !spelling.is_certain() => Some(Fit::Possible),
        Relation::Added if !leaf.planned.is_nothing() => Some(Fit::Possible),
        _ => None,
    }
}
