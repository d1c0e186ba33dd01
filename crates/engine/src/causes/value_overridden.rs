//! The cause `value_overridden`: the remote system chose another value.

use super::rule::{Fit, Rule, When, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage};
use crate::model::path::Step;

pub static RULE: Rule = Rule {
    cause: Cause::ValueOverridden,
    title: "The remote system chose another value",
    explanation: "The configuration asks for one value, and the API or the provider returns a materially \
        different one: it was clamped to a limit, overruled by a policy or another argument, or \
        not yet in effect when the provider read it back.",
    summary: "{attribute} of {resource} came back with another value than the configured one.",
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
            When::Sdk,
            "Try rejecting values that the API will not keep with `ValidateDiagFunc`, or wait \
             until the change is in effect before reading.",
        ),
        (
            When::Framework,
            "Try rejecting values that the API will not keep with `Validators`, or wait until the \
             change is in effect before reading.",
        ),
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
