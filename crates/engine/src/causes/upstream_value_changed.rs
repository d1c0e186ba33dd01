//! The cause `upstream_value_changed`: a value changed upstream.

use super::rule::{Fit, Grouping, Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{ErrorKind, MissingInfo, NextStep, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage, Symptom, Upstream};

pub static RULE: Rule = Rule {
    cause: Cause::UpstreamValueChanged,
    title: "A value changed upstream",
    explanation: "The value was known in the plan, and was another one when Terraform evaluated it again \
        during apply. It comes from a resource or data source whose provider planned one value and \
        then returned another. Terraform tolerates that from the legacy SDK, so the error falls on \
        the next resource that uses the value, which is innocent.",
    summary: "{attribute}[[ of {resource}]] changed during apply because {culprit_attribute} did.",
    test,
    owner: |_| Owner::UpstreamProvider,
    next_step: |_| NextStep::ApplyAgain,
    needs: &[MissingInfo::Configuration, MissingInfo::Trace],
    how_to_confirm: "A trace names the upstream resource: its provider's change is logged as a tolerated \
        warning.",
    reporter: &[(
        When::Always,
        "The upstream value is settled now. To avoid the error next time, try applying \
             {culprit} first with `-target`.",
    )],
    maintainer: &[
        (When::Always, "The fix belongs with {culprit}, not with the resource that the error names."),
        (
            When::Sdk,
            "In its `CustomizeDiff`, call `SetNewComputed` for {culprit_attribute} whenever the change can \
             alter it. That needs a top-level computed attribute; a configured one must come back as it was \
             written.",
        ),
        (When::Framework, "Plan {culprit_attribute} as unknown whenever the change can alter it."),
    ],
    priority: 50,
    grouping: Grouping::ByUpstream,
    names_culprit: true,
    // What a trace shows about the upstream resource explains the symptom, whatever that is.
    overrules_others: |observation| matches!(observation.context.upstream, Upstream::Changed { .. }),
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    if let Upstream::Changed { values_match, .. } = observation.context.upstream {
        return Some(if values_match { Fit::Proves } else { Fit::Suggests });
    }
    if observation.stage != Stage::Replan {
        return None;
    }
    let leaf = observation.leaves.first()?;
    let is_plain = leaf.planned.scalar().or(leaf.actual.scalar()).is_some();
    match (&observation.symptom, leaf.relation) {
        _ if observation.context.upstream == Upstream::Cleared => None,
        (Symptom::SetMismatch, _)
            if observation.kind == ErrorKind::DiffsDidntMatch && observation.keys.is_none() =>
        {
            None
        }
        (Symptom::SetMismatch, _) => is_plain.then_some(Fit::Suggests),
        (Symptom::ChangeMissing { .. }, _) => Some(Fit::Possible),
        (Symptom::Values, Relation::NotShown | Relation::WasUnknown) => None,
        (Symptom::Values, _) if observation.kind == ErrorKind::ShadowGraph => Some(Fit::Possible),
        (Symptom::Values, Relation::Replaced) => Some(Fit::Suggests),
        (Symptom::Values, _) if leaf.in_document => Some(Fit::Suggests),
        (Symptom::Values, _) => Some(Fit::Possible),
        _ => None,
    }
}
