//! The cause `invalid_configuration`: the configuration is not valid.

use super::rule::{Grouping, Rule, When, Wording, weight};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};
use crate::model::ordinary_error::ErrorText;

pub static RULE: Rule = Rule {
    cause: Cause::InvalidConfiguration,
    title: "The configuration is not valid",
    explanation: "Terraform found a fault in the syntax, a type or a reference, or an argument that the \
        schema does not have or that is missing. After an upgrade, a module and a provider often \
        no longer fit together.",
    summary: "Terraform found a fault in the configuration.",
    wording: Wording {
        headlines: &[
            "invalid count argument|invalid for each|unsupported argument|unsupported block",
            "unsupported attribute|reference to undeclared|invalid index|invalid function argument",
            "in function call|call to unknown function|invalid resource type|invalid data source",
            "instance cannot be destroyed|invalid provider configuration|incorrect attribute value type",
            "invalid value for variable|invalid value for input variable",
            "invalid value for module argument|resource precondition|resource postcondition",
            "invalid dynamic for each|value of count cannot be computed",
        ],
        shared_headlines: &[
            "missing required argument|missing attribute|missing newline|missing item separator",
            "missing key value|missing resource instance|missing name for|missing expression",
            "missing map element|missing false expression|missing close|invalid reference",
            "invalid expression|invalid character in|invalid block definition|invalid single argument",
            "invalid multi line|invalid escape|invalid template|invalid operand",
            "invalid type specification|invalid default value|invalid quoted type|invalid module source",
            "invalid version constraint|invalid for expression|invalid splat|invalid attribute name",
            "invalid depends on|invalid import id argument|invalid moved|invalid target",
            "invalid backend configuration|invalid required providers",
            "argument or block definition required|argument definition required|unclosed configuration",
            "unterminated|attribute redefined|extraneous label|extra characters after",
            "inconsistent conditional|incorrect condition type|incorrect key type|iteration over",
            "null condition|attempt to get attribute|attempt to index|duplicate resource",
            "duplicate variable|duplicate output|duplicate local|duplicate module|duplicate provider",
            "duplicate required providers|duplicate object key|duplicate data|duplicate backend",
            "no value for required variable|value for undeclared variable|variables not allowed",
            "function calls not allowed|not enough function arguments|too many function arguments",
            "insufficient * blocks|too many * blocks|unexpected resource instance key",
            "output refers to sensitive|provider configuration not present|unsupported terraform core",
            "unsupported open tofu core|module is incompatible with|module output value precondition",
            "no configuration files|configuration for import target|moved object still exists",
            "unknown variable|unsuitable value type|loading config|resource already managed",
            "provider type mismatch|unknown resource|failed to read variables file|check block assertion",
        ],
        claims_core_error,
        ..Wording::NONE
    },
    owner: |_| Owner::Configuration,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "`terraform validate` gives the same error if the configuration alone is at fault.",
    reporter: &[
        (
            When::Always,
            "Fix the line that the error names; `terraform validate` checks it. If the line is in \
             someone's module, check which provider versions it supports, and turn to its \
             tracker.",
        ),
        (
            When::Says("prevent_destroy"),
            "Look in the plan for what “forces replacement” of {resource}, or for why it is removed. \
             Lift `prevent_destroy` only if you mean to lose the object.",
        ),
    ],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker. If an \
             argument was removed or renamed, point to the upgrade guide.",
    )],
    grouping: Grouping::ByField,
    ..Rule::DEFAULTS
};

/// Claims an error with an unknown headline if it is in a block that no provider sees.
fn claims_core_error(error: &ErrorText, by_headline: Option<Cause>) -> Option<u8> {
    (by_headline.is_none() && error.is_outside_resources).then_some(weight::LIKELY)
}
