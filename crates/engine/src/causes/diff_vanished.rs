//! The cause `diff_vanished`: the planned change vanished.

use super::rule::{Fit, Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{ErrorKind, MissingInfo, NextStep, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, SecondDiff, Symptom};

pub static RULE: Rule = Rule {
    cause: Cause::DiffVanished,
    title: "The planned change vanished",
    explanation: "The plan held a change, often only because a value was unknown. During apply the value \
        turned out to be what was there already, or another argument made the change unnecessary, \
        so the second diff no longer had it. Terraform 0.11 and earlier compare the keys of the \
        two diffs and take this for an error. Terraform 0.12 allows it.",
    summary: "The plan changed {attribute}[[ of {resource}]], but by apply time that change had vanished.",
    test,
    owner: |_| Owner::Core,
    next_step,
    needs: &[
        MissingInfo::TerraformVersion,
        MissingInfo::ProviderVersion,
        MissingInfo::Configuration,
        MissingInfo::Trace,
    ],
    how_to_confirm: "A trace shows whether the value was unknown in the plan, or changed upstream during \
        apply.",
    reporter: &[
        (
            When::Always,
            "Try applying {culprit} first with `-target`, so that the value is known when the \
             rest is planned.",
        ),
        (
            When::Always,
            "Try Terraform 0.12 or later, which accepts a change that turns out to be none. Keep \
             your state file: it is not damaged.",
        ),
    ],
    maintainer: &[
        (
            When::Always,
            "This is a limit of the comparison in Terraform 0.11 and earlier, not a fault in \
             {resource}.",
        ),
        (
            When::Always,
            "If {culprit_attribute} is planned as unknown on updates that do not change it, try \
             narrowing the `CustomizeDiff` that does so.",
        ),
    ],
    priority: 120,
    names_culprit: true,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    if observation.symptom == Symptom::SetMismatch && observation.kind == ErrorKind::DiffsDidntMatch {
        return observation.keys.is_none().then_some(Fit::Possible);
    }
    let Symptom::ChangeMissing { second_diff } = observation.symptom else { return None };
    let was_unknown = observation.leaves.iter().any(|leaf| leaf.relation == Relation::WasUnknown);
    Some(match second_diff {
        SecondDiff::Empty if was_unknown => Fit::Proves,
        SecondDiff::NotPasted if !was_unknown => Fit::Possible,
        _ => Fit::Suggests,
    })
}

/// Returns the next step. An empty second diff applies nothing, so the next plan starts from the same place.
fn next_step(observation: &Observation) -> NextStep {
    match observation.symptom {
        Symptom::ChangeMissing { second_diff: SecondDiff::HasOtherKeys } => NextStep::ApplyAgain,
        _ => NextStep::WillRecur,
    }
}
