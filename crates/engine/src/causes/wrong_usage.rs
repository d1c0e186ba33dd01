//! The cause `wrong_usage`: the command is not right.

use super::rule::{Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::WrongUsage,
    title: "The command is not right",
    explanation: "An option, an argument or the name of a workspace is wrong, or the command cannot be used in \
        this folder.",
    summary: "Terraform refused the command.",
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "The command's help lists what it accepts.",
    reporter: &[(
        When::Always,
        "Change the command as the message says. Check the `TF_CLI_ARGS` variables too, which add to it.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
    ..Rule::DEFAULTS
};
