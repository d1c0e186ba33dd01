//! The cause `local_failure`: a local file or program failed.

use super::rule::{Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::LocalFailure,
    title: "A local file or program failed",
    explanation: "Terraform could not read or write a file, or start a program, on the machine where it runs.",
    summary: "A local file or program could not be used.",
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "The end of the error has the operating system's reason.",
    reporter: &[(When::Always, "Check the path, its permissions and the free space.")],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
    ..Rule::DEFAULTS
};
