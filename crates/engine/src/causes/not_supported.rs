//! The cause `not_supported`: the provider does not implement this.

use super::rule::{Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::NotSupported,
    title: "The provider does not implement this",
    explanation: "Importing, moving between types and newer calls are optional, and this resource or this version \
        of the provider lacks the one that was asked for.",
    summary: "The provider does not implement what was asked[[ of {resource}]].",
    owner: |_| Owner::Provider,
    next_step: |_| NextStep::WillRecur,
    needs: &[MissingInfo::ProviderVersion],
    how_to_confirm: "The resource's documentation says what it supports.",
    reporter: &[(
        When::Always,
        "Try the newest version of the provider. If that lacks it too, ask for it as a feature.",
    )],
    maintainer: &[(When::Always, "This is a request for a feature, and no bug.")],
    ..Rule::DEFAULTS
};
