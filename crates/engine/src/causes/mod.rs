//! The causes, a file each: its test of the evidence, its explanation, its owner and its advice.

mod names;
mod rule;

mod action_changed;
mod already_exists;
mod authentication;
mod backend_failure;
mod concurrent_map_access;
mod conflict;
mod dependency_cycle;
mod diff_vanished;
mod index_out_of_range;
mod input_changed;
mod invalid_configuration;
mod limit_reached;
mod module_install;
mod network;
mod nil_dereference;
mod not_found;
mod null_vs_empty;
mod order_changed;
mod other_panic;
mod permission_denied;
mod plan_contradicts_config;
mod provider_install;
mod provisioner_failed;
mod remote_failure;
mod request_rejected;
mod resource_vanished;
mod response_unreadable;
mod schema_violation;
mod sensitive_mismatch;
mod server_default;
mod set_identity_changed;
mod stale_computed;
mod stale_plan;
mod state_locked;
mod timeout;
mod type_assertion;
mod undetermined;
mod unknown_after_apply;
mod unknown_at_plan;
mod unknown_forces_change;
mod unknown_planned_as_known;
mod upstream_value_changed;
mod validation_failed;
mod value_dropped;
mod value_normalized;
mod value_overridden;

pub(crate) use names::Names;

use crate::model::enums::{Cause, Confidence};
use crate::model::observation::{Observation, Stage, Upstream};
use crate::redact::placeholder;
use rule::Fit;

pub use rule::Rule;

pub(crate) use rule::is_core_bug;

/// Of two causes that fit equally well, the earlier one wins.
pub static RULES: [&Rule; 46] = [
    &action_changed::RULE,
    &resource_vanished::RULE,
    &sensitive_mismatch::RULE,
    &unknown_after_apply::RULE,
    &plan_contradicts_config::RULE,
    &schema_violation::RULE,
    &diff_vanished::RULE,
    &set_identity_changed::RULE,
    &null_vs_empty::RULE,
    &value_normalized::RULE,
    &order_changed::RULE,
    &input_changed::RULE,
    &unknown_planned_as_known::RULE,
    &upstream_value_changed::RULE,
    &server_default::RULE,
    &value_dropped::RULE,
    &stale_computed::RULE,
    &value_overridden::RULE,
    &unknown_forces_change::RULE,
    &nil_dereference::RULE,
    &type_assertion::RULE,
    &index_out_of_range::RULE,
    &concurrent_map_access::RULE,
    &other_panic::RULE,
    &authentication::RULE,
    &permission_denied::RULE,
    &not_found::RULE,
    &already_exists::RULE,
    &conflict::RULE,
    &request_rejected::RULE,
    &validation_failed::RULE,
    &response_unreadable::RULE,
    &limit_reached::RULE,
    &timeout::RULE,
    &network::RULE,
    &remote_failure::RULE,
    &invalid_configuration::RULE,
    &unknown_at_plan::RULE,
    &dependency_cycle::RULE,
    &state_locked::RULE,
    &provider_install::RULE,
    &module_install::RULE,
    &provisioner_failed::RULE,
    &stale_plan::RULE,
    &backend_failure::RULE,
    &undetermined::RULE,
];

impl Cause {
    pub fn rule(self) -> &'static Rule {
        RULES.iter().find(|rule| rule.cause == self).copied().unwrap_or(&undetermined::RULE)
    }
}

pub(crate) struct Judgement {
    pub rule: &'static Rule,
    pub confidence: Confidence,
    pub alternatives: Vec<Cause>,
}

pub(crate) fn judge(observation: &Observation) -> Judgement {
    let mut fits: Vec<_> = RULES.iter().filter_map(|&rule| Some(((rule.test)(observation)?, rule))).collect();
    // What a trace shows about the upstream resource explains the symptom, whatever that is.
    let is_traced = matches!(observation.context.upstream, Upstream::Changed { .. });
    fits.sort_by_key(|&(fit, rule)| (!(is_traced && rule.cause == Cause::UpstreamValueChanged), fit));
    let Some(&(fit, rule)) = fits.first() else {
        return Judgement {
            rule: &undetermined::RULE,
            confidence: Confidence::Low,
            alternatives: Vec::new(),
        };
    };
    // People edit these all the time, and a plan does not show whether anyone did.
    let may_be_an_edit = observation.stage == Stage::Drift
        && observation.lead().is_some_and(|leaf| matches!(leaf.path.attribute(), Some("tags" | "labels")));
    let confidence = match fit {
        Fit::Proves if may_be_an_edit => Confidence::Medium,
        Fit::Suggests if may_be_an_edit => Confidence::Low,
        Fit::Proves if !rests_on_unrelated_placeholders(observation) => Confidence::High,
        Fit::Proves | Fit::Suggests => Confidence::Medium,
        Fit::Allows => Confidence::Low,
    };
    let alternatives =
        fits[1..].iter().filter(|_| confidence != Confidence::High).map(|(_, rule)| rule.cause).collect();
    Judgement { rule, confidence, alternatives }
}

/// Two hidden values may be related in a way that their placeholders do not show.
fn rests_on_unrelated_placeholders(observation: &Observation) -> bool {
    let is_traced = matches!(observation.context.upstream, Upstream::Changed { .. });
    let leaf =
        observation.lead().filter(|leaf| leaf.relation == crate::diff::Relation::Replaced && !is_traced);
    leaf.and_then(crate::diff::Leaf::scalars).is_some_and(|(planned, actual)| {
        let hidden = |text| placeholder::ranges(text).map(move |range| &text[range]);
        hidden(planned).zip(hidden(actual)).any(|(planned, actual)| planned != actual)
    })
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn every_cause_has_a_rule_with_all_its_texts_and_no_unfilled_blank() {
        for cause in Cause::iter() {
            let rule = cause.rule();
            assert_eq!(rule.cause, cause);
            let advice = rule.general_advice();
            assert!(!advice.reporter.is_empty() && !advice.maintainer.is_empty(), "{cause}");
            let texts = [rule.general_how_to_confirm(), Names::general().fill(rule.summary)];
            for text in advice.reporter.iter().chain(&advice.maintainer).chain(&texts) {
                assert!(text.ends_with('.') && !text.replace("{ ", "").contains('{'), "{cause}: {text}");
            }
        }
    }
}
