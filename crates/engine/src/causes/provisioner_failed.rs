//! The cause `provisioner_failed`: a provisioner failed.

use super::rule::{LeftBehind, Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Operation, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::ProvisionerFailed,
    title: "A provisioner failed",
    explanation: "A command that the configuration runs failed, or the connection to its host did. After a create, \
        the resource is tainted. Before a destroy, it stays as it is.",
    summary: "A provisioner[[ of {resource}]] failed.",
    owner: |_| Owner::Configuration,
    next_step: |observation| match observation.operation() {
        Some(Operation::Delete) => NextStep::WillRecur,
        _ => NextStep::InspectState,
    },
    needs: &[],
    how_to_confirm: "The command's own output, above the error, shows why it failed.",
    reporter: &[(When::Always, "Run the command by hand and read its output.")],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
    left_behind: Some(LeftBehind::Tainted),
    ..Rule::DEFAULTS
};
