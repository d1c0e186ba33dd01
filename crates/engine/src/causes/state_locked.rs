//! The cause `state_locked`: the state is locked.

use super::rule::{OnAccessProblem, Rule, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::StateLocked,
    title: "The state is locked",
    explanation: "Another run holds the state's lock, or one that was killed never released it.",
    summary: "Another run holds the lock on the state.",
    wording: Wording { on_access_problem: OnAccessProblem::GiveWay, ..Wording::NONE },
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::ApplyAgain,
    needs: &[],
    how_to_confirm: "The error's lock info shows who took the lock, and when.",
    reporter: &[(
        When::Always,
        "Wait for the other run. Only if you are sure that none is running, use `terraform force-unlock` \
             with the lock's id.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
    ..Rule::DEFAULTS
};
