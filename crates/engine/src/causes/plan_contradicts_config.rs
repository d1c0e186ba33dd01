//! The cause `plan_contradicts_config`: the plan contradicts the configuration.

use super::rule::{Fit, Rule, When, provider_unless_core};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep};
use crate::model::observation::Symptom;

pub static RULE: Rule = Rule {
    cause: Cause::PlanContradictsConfig,
    title: "The plan contradicts the configuration",
    explanation: "A provider must plan exactly the configured value, or keep the prior one, and may choose \
        a value only for a computed attribute that the configuration leaves null. Here it planned \
        something else, typically a default for an attribute that is not marked as computed. If \
        the two values differ only in what is known about their unknown parts, the comparison is \
        at fault, and that is Terraform's.",
    summary: "The provider planned a value for {attribute} of {resource} that the configuration does \
        not allow.",
    test: |observation| matches!(observation.symptom, Symptom::ContradictsConfig(_)).then_some(Fit::Proves),
    owner: provider_unless_core,
    next_step: |_| NextStep::WillRecur,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The attribute's schema shows whether it is computed and has a default.",
    reporter: &[
        (
            When::NoCoreBug,
            "Try setting {attribute} in the configuration to the value that the provider plans.",
        ),
        (
            When::CoreBug,
            "Try a newer Terraform, or apply the resources behind the unknown values first with \
             `-target`.",
        ),
    ],
    maintainer: &[
        (
            When::Unconfigured,
            "Add `Computed: true` to {attribute} if the provider chooses its value or gives it a \
             default; otherwise plan null for it.",
        ),
        (
            When::Sdk,
            "Try making `CustomizeDiff` and `StateFunc` leave {attribute} at its configured or its \
             prior value.",
        ),
        (
            When::Framework,
            "Let no plan modifier, nor `ModifyPlan`, change {attribute} from what is configured.",
        ),
        (
            When::CoreBug,
            "The values differ only in the refinements of their unknowns. Send this to \
             Terraform's own tracker.",
        ),
    ],
    ..Rule::DEFAULTS
};
