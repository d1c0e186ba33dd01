//! The cause `unknown_after_apply`: a value was left unknown.

use super::rule::{Fit, Rule, When, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::observation::Symptom;

pub static RULE: Rule = Rule {
    cause: Cause::UnknownAfterApply,
    title: "A value was left unknown",
    explanation: "A computed attribute is unknown in the plan, and the provider must give it a value, or \
        null, when it applies the change. Here it left one unknown.",
    summary: "The provider left {attribute}[[ of {resource}]] unknown after apply.",
    test: |observation| (observation.symptom == Symptom::LeftUnknown).then_some(Fit::Proves),
    owner: |_| Owner::Provider,
    next_step: recurs,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The provider's Create and Update show which attributes they set.",
    reporter: &[(When::Always, "If {attribute} is optional, try setting it in the configuration.")],
    maintainer: &[(
        When::Always,
        "Set {attribute} to a known value or to null on every path through Create, Read and Update.",
    )],
    ..Rule::DEFAULTS
};
