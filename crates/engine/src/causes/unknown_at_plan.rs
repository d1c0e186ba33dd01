//! The cause `unknown_at_plan`: a count depends on an unknown value.

use super::rule::{Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::UnknownAtPlan,
    title: "A count depends on an unknown value",
    explanation: "Terraform must know the instances of a resource when it plans, so count and the keys of \
        for_each cannot depend on values that are known only after apply.",
    summary: "`count` or `for_each` depends on a value that is unknown until apply.",
    owner: |_| Owner::Configuration,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "The configuration shows whether `count` or `for_each` uses what another resource computes.",
    reporter: &[(
        When::Always,
        "Use keys that are written in the configuration, and keep unknown values for the \
             map's values. Or apply their source first with `-target`.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker. It \
             works as designed; a module can avoid it by taking a map or a flag.",
    )],
    ..Rule::DEFAULTS
};
