//! The cause `provider_downgraded`: the state is from a newer provider.

use super::rule::{Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::ProviderDowngraded,
    title: "The state is from a newer provider",
    explanation: "A newer version of the provider wrote the state, and the one in use cannot read it. Pinning an \
        older version is what causes this.",
    summary: "The state[[ of {resource}]] was written by a newer provider than the one in use.",
    owner: |_| Owner::Configuration,
    next_step: |_| NextStep::WillRecur,
    needs: &[MissingInfo::ProviderVersion],
    how_to_confirm: "`terraform version` shows which version of the provider is in use.",
    reporter: &[(
        When::Always,
        "Raise the provider's version constraint, and run `terraform init -upgrade`.",
    )],
    maintainer: &[(When::Always, "Providers need not read state from later releases, so this is no bug.")],
    ..Rule::DEFAULTS
};
