//! The cause `provisioner_failed`: a provisioner failed.

use super::rule::{Rule, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::ProvisionerFailed,
    title: "A provisioner failed",
    explanation: "A command that the configuration runs failed, or the connection to its host did. The \
        resource itself was created, and is now tainted.",
    summary: "A provisioner of {resource} failed.",
    wording: Wording {
        headlines: &[
            "local exec provisioner|remote exec provisioner|file provisioner|running command * exit",
            "executing * process exited",
        ],
        ..Wording::NONE
    },
    owner: |_| Owner::Configuration,
    next_step: |_| NextStep::InspectState,
    needs: &[],
    how_to_confirm: "The command's own output, above the error, shows why it failed.",
    reporter: &[(
        When::Always,
        "Run the command by hand and read its output. The next apply replaces {resource}, \
             unless you use `terraform untaint {address}`.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
    ..Rule::DEFAULTS
};
