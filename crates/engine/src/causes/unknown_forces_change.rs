//! The cause `unknown_forces_change`: an unknown value forces the change.

use super::rule::{Fit, Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::Stage;

pub static RULE: Rule = Rule {
    cause: Cause::UnknownForcesChange,
    title: "An unknown value forces the change",
    explanation: "An argument is \"(known after apply)\", so Terraform must assume that it changes, and \
        plans an update or a replacement. Usually it comes from a data source whose read was put \
        off until apply, because the data source or its module has a depends_on on something with \
        pending changes.",
    summary: "{attribute}[[ of {resource}]] is unknown until apply, and that alone causes the change.",
    test: |observation| observation.lead_in(&[Stage::Drift], Relation::WasUnknown).map(|_| Fit::Suggests),
    owner: |_| Owner::Configuration,
    next_step: |_| NextStep::WillRecur,
    needs: &[MissingInfo::Configuration],
    how_to_confirm: "The configuration shows whether {attribute} is set from another resource, or only \
        computed by the provider.",
    reporter: &[
        (
            When::Always,
            "Look in the plan for a data source that \"will be read during apply\". Try removing \
             the `depends_on` from it or from its module, or pass the value in directly.",
        ),
        (When::Always, "Or try applying the upstream change first with `-target`."),
    ],
    maintainer: &[(
        When::Always,
        "If the configuration does not set {attribute}, the provider makes it unknown for no \
             reason: try `UseStateForUnknown` in the plugin framework.",
    )],
    ..Rule::DEFAULTS
};
