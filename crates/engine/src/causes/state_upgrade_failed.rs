//! The cause `state_upgrade_failed`: the provider cannot upgrade older state.

use super::rule::{Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::StateUpgradeFailed,
    title: "The provider cannot upgrade older state",
    explanation: "When a resource's schema changes, the provider raises its version and converts the state that \
        older releases wrote. That conversion is missing, fails, or gives an object that does not fit.",
    summary: "The provider could not upgrade the stored state[[ of {resource}]].",
    owner: |_| Owner::Provider,
    next_step: |_| NextStep::WillRecur,
    needs: &[MissingInfo::ProviderVersion],
    how_to_confirm: "The provider's changelog shows which release changed the schema.",
    reporter: &[(
        When::Always,
        "Stay on the version of the provider that wrote the state. Nothing has been changed.",
    )],
    maintainer: &[(
        When::Always,
        "Add an upgrader for each older version of the schema: `UpgradeState` in the plugin framework, \
             `StateUpgraders` in SDKv2.",
    )],
    ..Rule::DEFAULTS
};
