//! The cause `set_identity_changed`: a set element changed its identity.

use super::rule::{Fit, Rule, When, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{ErrorKind, MissingInfo, NextStep, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage, Symptom};

pub static RULE: Rule = Rule {
    cause: Cause::SetIdentityChanged,
    title: "A set element changed its identity",
    explanation: "The elements of a set have no position and no name: each is known by its whole content. \
        When an element holds unknown or computed fields, or gains a default, its content changes \
        between two steps, and Terraform can no longer tell that it is the same element.",
    summary: "An element of the set {attribute}[[ in {resource}]] changed, so Terraform cannot match it \
        with the planned one.",
    test,
    owner,
    next_step,
    needs: &[
        MissingInfo::TerraformVersion,
        MissingInfo::ProviderVersion,
        MissingInfo::Configuration,
        MissingInfo::Trace,
    ],
    how_to_confirm: "Terraform prints only one side of the element. A trace, or the state after the run, shows \
        the other.",
    reporter: &[(
        When::Always,
        "Try setting every field of each {attribute} block explicitly, with values that are \
             known at plan time.",
    )],
    maintainer: &[
        (
            When::Sdk,
            "Try `TypeList` for {attribute}, or a `Set` hash function that leaves out the fields that are \
             both `Optional` and `Computed`. Avoid `ForceNew` from `CustomizeDiff` on a set.",
        ),
        (
            When::Framework,
            "Make each element of {attribute} come back exactly as planned: look for a field that the API \
             fills in, respells or returns as empty for null. Computed fields and defaults are safer in a \
             list or a map.",
        ),
    ],
    priority: 110,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    if observation.symptom != Symptom::SetMismatch {
        return None;
    }
    let leaf = observation.leaves.first();
    // A plain value has no fields that could have changed.
    let is_plain = leaf.is_some_and(|leaf| leaf.planned.scalar().or(leaf.actual.scalar()).is_some());
    let is_new = leaf.is_some_and(|leaf| leaf.relation == Relation::Added);
    let holds_unknown = observation.leaves.iter().any(|leaf| leaf.planned.holds_unknown());
    Some(match observation.kind {
        // Without the second diff, the element may as well have vanished.
        ErrorKind::DiffsDidntMatch if observation.keys.is_none() => Fit::Suggests,
        ErrorKind::DiffsDidntMatch if holds_unknown => Fit::Proves,
        ErrorKind::DiffsDidntMatch => Fit::Suggests,
        _ if is_plain || is_new => Fit::Possible,
        _ if holds_unknown || observation.stage == Stage::Replan => Fit::Proves,
        _ => Fit::Suggests,
    })
}

/// Returns the owner. The legacy SDK hashes elements itself, and gets that wrong for unknown values.
fn owner(observation: &Observation) -> Owner {
    let holds_unknown = observation.leaves.iter().any(|leaf| leaf.planned.holds_unknown());
    let is_sdks = observation.stage == Stage::Replan
        && (holds_unknown || observation.kind == ErrorKind::DiffsDidntMatch);
    if is_sdks { Owner::Sdk } else { Owner::Provider }
}

/// Returns the next step. Values that were unknown are known by the next plan.
fn next_step(observation: &Observation) -> NextStep {
    let holds_unknown = observation.leaves.iter().any(|leaf| leaf.planned.holds_unknown());
    if observation.stage == Stage::Replan && !holds_unknown {
        NextStep::WillRecur
    } else {
        recurs(observation)
    }
}
