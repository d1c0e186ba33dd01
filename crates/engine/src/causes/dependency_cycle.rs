//! The cause `dependency_cycle`: a dependency cycle.

use super::rule::{Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::DependencyCycle,
    title: "A dependency cycle",
    explanation: "Objects in the configuration depend on each other in a ring. With \"(destroy)\" nodes in \
        it, the ring comes from the order of a replacement, or from a provider that is configured \
        from a resource.",
    summary: "The configuration's dependencies form a cycle.",
    owner: |_| Owner::Configuration,
    next_step: |_| NextStep::WillRecur,
    needs: &[MissingInfo::Configuration],
    how_to_confirm: "The error lists the objects in the ring.",
    reporter: &[(
        When::Always,
        "Remove one reference in the ring, for example by moving a rule into a resource of \
             its own.[[{not_opentofu} `terraform graph -type=plan -draw-cycles` shows it.]]",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker. A cycle \
             made only of destroy nodes may be worth reporting to Terraform.",
    )],
    ..Rule::DEFAULTS
};
