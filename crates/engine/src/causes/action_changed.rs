//! The cause `action_changed`: the planned action changed.

use super::rule::{Fit, Rule, When, provider_unless_core};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep};
use crate::model::observation::{Action, ActionChange, Observation, Symptom};

pub static RULE: Rule = Rule {
    cause: Cause::ActionChanged,
    title: "The planned action changed",
    explanation: "Terraform plans each resource again just before it applies it, with the values that have \
        become known. The second plan must keep the action of the first. Here an update became a \
        replacement, or the reverse, usually because an argument that forces replacement was \
        unknown at first. If only the order of a replacement flipped, the fault is Terraform's \
        own: it lost track of create_before_destroy.",
    summary: "The action for {resource} changed between plan and apply.",
    test: |observation| matches!(observation.symptom, Symptom::ActionChanged(_)).then_some(Fit::Proves),
    owner: provider_unless_core,
    next_step: |_| NextStep::ApplyAgain,
    needs: &[
        MissingInfo::TerraformVersion,
        MissingInfo::ProviderVersion,
        MissingInfo::Configuration,
        MissingInfo::Trace,
    ],
    how_to_confirm: "A trace shows which value became known between the two plans.",
    reporter: &[
        (When::Always, "Plan again and read it first: the new plan may replace {resource}."),
        (When::NoCoreBug, "If you expect the replacement, try asking for it with `-replace[[={address}]]`."),
        (
            When::CoreBug,
            "Try a newer Terraform, or set `create_before_destroy` on {resource} as it is on the resources \
             that depend on it.",
        ),
    ],
    maintainer: &[
        (
            When::Sdk,
            "Try making `customdiff.ForceNewIf` and `CustomizeDiff` give the same answer while \
             the value is unknown (`NewValueKnown`) as once it is known.",
        ),
        (
            When::Framework,
            "Try making `RequiresReplaceIf` require replacement when the planned value is \
             unknown.",
        ),
        (
            When::CoreBug,
            "A provider cannot choose the order of a replacement. Send this to Terraform's own \
             tracker.",
        ),
    ],
    special_summary,
    names_culprit: true,
    ..Rule::DEFAULTS
};

fn special_summary(observation: &Observation) -> Option<String> {
    match &observation.symptom {
        Symptom::ActionChanged(ActionChange { from, to }) if *from != Action::NotShown => {
            Some(format!("The action for {{resource}} was {from} in the plan and became {to} during apply."))
        }
        _ => None,
    }
}
