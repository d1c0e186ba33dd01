//! The cause `unknown_planned_as_known`: an unknown value was planned as known.

use super::rule::{Fit, IS_NESTED, Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{ErrorKind, MissingInfo, NextStep, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage};

pub static RULE: Rule = Rule {
    cause: Cause::UnknownPlannedAsKnown,
    title: "An unknown value was planned as known",
    explanation: "Part of the resource's configuration was unknown at plan time. The provider should then \
        have planned the result as unknown too, but it planned null, an empty value or too few \
        elements. When the inputs became known during apply, more appeared than the plan allowed.",
    summary: "{attribute}[[ of {resource}]] was planned as known although it depended on unknown values.",
    test,
    owner: |_| Owner::Provider,
    next_step: |_| NextStep::ApplyAgain,
    needs: &[
        MissingInfo::TerraformVersion,
        MissingInfo::ProviderVersion,
        MissingInfo::Configuration,
        MissingInfo::Trace,
    ],
    how_to_confirm: "The plan shows whether an input of {attribute} was \"(known after apply)\". If none was, \
        a trace names the resource that changed it.",
    reporter: &[(
        When::Always,
        "Try making the inputs of {attribute} known at plan time, or apply the resources that \
             they come from first with `-target`.",
    )],
    maintainer: &[
        (
            When::All(&[When::Sdk, When::Unless(IS_NESTED)]),
            "In `CustomizeDiff`, check the inputs with `NewValueKnown` or `GetRawPlan`. While one is unknown, \
             call `SetNewComputed` for {attribute}, which must be `Computed`.",
        ),
        (
            When::All(&[When::Sdk, When::If(IS_NESTED)]),
            "Check that no `CustomizeDiff`, `DiffSuppressFunc` or hash function takes an unknown input of \
             {attribute} for an empty one. `SetNewComputed` takes only a top-level computed key, such as \
             {top_attribute}.",
        ),
        (
            When::Framework,
            "In `ModifyPlan` and the plan modifiers, test the inputs with `IsUnknown`, and plan {attribute} \
             as unknown while one is.",
        ),
    ],
    priority: 60,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    let leaf = observation.lead().filter(|leaf| observation.stage == Stage::Replan && !leaf.in_document)?;
    let is_modern = observation.kind == ErrorKind::InconsistentFinalPlan;
    match leaf.relation {
        _ if observation.kind == ErrorKind::ShadowGraph => None,
        Relation::Added | Relation::BecameUnknown if leaf.changes_shape() && is_modern => Some(Fit::Proves),
        Relation::Added | Relation::BecameUnknown => Some(Fit::Suggests),
        Relation::Removed if leaf.changes_shape() && is_modern => Some(Fit::Suggests),
        Relation::Replaced if leaf.planned.scalar().is_some_and(stands_for_unknown) => Some(Fit::Proves),
        _ => None,
    }
}

/// Returns whether a text is a provider's own word for unknown, which Terraform takes for a value.
fn stands_for_unknown(text: &str) -> bool {
    matches!(text, "<computed>" | "(known after apply)")
        || text.contains("74D93920-ED26-11E3-AC10-0800200C9A66")
}
