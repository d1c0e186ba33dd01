//! The cause `plan_contradicts_config`: the plan contradicts the configuration.

use super::rule::{Condition, Fit, Rule, When, provider_unless_core};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep};
use crate::model::observation::{Contradiction, Symptom};

const IS_WRITE_ONLY: Condition = Condition {
    label: "For a write-only attribute",
    test: |observation| observation.symptom == Symptom::ContradictsConfig(Contradiction::WriteOnly),
};

const IS_UNSET: Condition = Condition {
    label: "For an attribute that is not set",
    test: |observation| observation.symptom == Symptom::ContradictsConfig(Contradiction::NotComputed),
};

pub static RULE: Rule = Rule {
    cause: Cause::PlanContradictsConfig,
    title: "The plan contradicts the configuration",
    explanation: "A provider must plan exactly the configured value, or keep the prior one, and may choose \
        a value only for a computed attribute that the configuration leaves null. Here it planned \
        something else, typically a default for an attribute that is not marked as computed. If \
        the two values differ only in what is known about their unknown parts, the comparison is \
        at fault, and that is Terraform's.",
    summary: "The provider planned a value for {attribute}[[ of {resource}]] that the configuration does \
        not allow.",
    test: |observation| matches!(observation.symptom, Symptom::ContradictsConfig(_)).then_some(Fit::Proves),
    owner: provider_unless_core,
    next_step: |_| NextStep::WillRecur,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The attribute's schema shows whether it is computed and has a default.",
    reporter: &[
        (
            When::All(&[When::NoCoreBug, When::Unless(IS_WRITE_ONLY)]),
            "Try setting {attribute} in the configuration to the value that the provider plans.",
        ),
        (
            When::If(IS_WRITE_ONLY),
            "Use the ordinary argument in place of the write-only one, if there is one. Its value is then \
             kept in the state.",
        ),
        (
            When::CoreBug,
            "Try a newer Terraform, or apply the resources behind the unknown values first with `-target`.",
        ),
    ],
    maintainer: &[
        (
            When::If(IS_WRITE_ONLY),
            "Leave {attribute} null in the plan, and read its value from the configuration.",
        ),
        (
            When::All(&[When::Framework, When::If(IS_UNSET)]),
            "Add `Computed: true` to {attribute} if the provider chooses its value or gives it a default. \
             Otherwise stop the plan modifier that sets it.",
        ),
        (
            When::All(&[When::Sdk, When::If(IS_UNSET)]),
            "Every `Default` gives this warning, and needs no fix. Without one, look for a `CustomizeDiff` or \
             `StateFunc` that sets {attribute}.",
        ),
        (
            When::All(&[When::Framework, When::Unless(IS_UNSET), When::Unless(IS_WRITE_ONLY)]),
            "Find the plan modifier, or the `ModifyPlan`, that changes {attribute}, and make it leave a \
             configured value alone.",
        ),
        (
            When::All(&[When::Sdk, When::Unless(IS_UNSET), When::Unless(IS_WRITE_ONLY)]),
            "Make `CustomizeDiff` and `StateFunc` leave {attribute} at its configured or its prior value.",
        ),
        (
            When::CoreBug,
            "The values differ only in the refinements of their unknowns. Send this to Terraform's own \
             tracker.",
        ),
    ],
    ..Rule::DEFAULTS
};
