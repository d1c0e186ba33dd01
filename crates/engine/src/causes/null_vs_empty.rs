//! The cause `null_vs_empty`: null on one side, empty on the other.

use super::rule::{Fit, Rule, When, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{ErrorKind, MissingInfo, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage};

pub static RULE: Rule = Rule {
    cause: Cause::NullVsEmpty,
    title: "Null on one side, empty on the other",
    explanation: "Terraform tells null from an empty string, false, zero and an empty collection. Most APIs \
        and Go's zero values do not. The provider turned one into the other.",
    summary: "{attribute}[[ of {resource}]] is null on one side and empty on the other.",
    test,
    owner: |_| Owner::Provider,
    next_step: recurs,
    needs: &[MissingInfo::ProviderVersion],
    how_to_confirm: "The configuration shows whether the argument is left out or set to an empty value.",
    reporter: &[(
        When::Always,
        "Try writing {attribute} the way the provider returns it: set the empty value if it is left out, \
             or leave it out if it is empty.",
    )],
    maintainer: &[
        (
            When::Framework,
            "Where the API's answer is copied into the state, leave {attribute} as the plan or the prior \
             state has it whenever both are null or empty. Or give it an empty `Default`, which needs \
             `Computed: true`.",
        ),
        (
            When::Sdk,
            "Use `GetRawConfig` to tell whether {attribute} is unset or empty, and set it only as it was \
             configured.",
        ),
    ],
    priority: 100,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    let leaf = observation.lead_in(&[Stage::Replan, Stage::Apply, Stage::Drift], Relation::NullVsEmpty)?;
    // A key that a document gains between two plans was filled in late, whatever its value.
    let is_late = leaf.in_document && observation.stage == Stage::Replan;
    Some(if observation.kind == ErrorKind::DiffsDidntMatch || is_late { Fit::Possible } else { Fit::Proves })
}
