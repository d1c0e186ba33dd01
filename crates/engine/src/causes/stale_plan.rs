//! The cause `stale_plan`: the saved plan is out of date.

use super::rule::{Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::StalePlan,
    title: "The saved plan is out of date",
    explanation: "The state changed after the plan was saved, or the plan file was made by another version \
        or for another state.",
    summary: "The saved plan no longer fits the state.",
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::ApplyAgain,
    needs: &[],
    how_to_confirm: "A new plan applies without this error.",
    reporter: &[(When::Always, "Make a new plan, and apply that.")],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
    ..Rule::DEFAULTS
};
