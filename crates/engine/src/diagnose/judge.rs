//! Tests one observation against every cause, and picks the one that fits best.

use strum::IntoEnumIterator;

use super::signals;
use crate::causes::rule::{Fit, Rule};
use crate::model::cause::Cause;
use crate::model::enums::Confidence;
use crate::model::leaf::{Leaf, Relation};
use crate::model::observation::{Observation, Stage, Upstream};
use crate::redact::placeholder;

/// The cause that fits an observation best, and the others that may.
pub struct Judgement {
    pub rule: &'static Rule,
    pub confidence: Confidence,
    pub alternatives: Vec<Cause>,
}

pub fn judge(observation: &Observation) -> Judgement {
    let fit_of = |rule: &Rule| {
        (rule.test)(observation).or_else(|| signals::fit(&observation.ordinary_error()?.signals, rule.cause))
    };
    let mut fits: Vec<_> =
        Cause::iter().map(Cause::rule).filter_map(|rule| Some((fit_of(rule)?, rule))).collect();
    fits.sort_by_key(|(fit, rule)| (!(rule.overrules_others)(observation), fit.rank(), rule.tie_break()));
    let Some((&(fit, rule), others)) = fits.split_first() else {
        return Judgement {
            rule: Cause::Undetermined.rule(),
            confidence: Confidence::Low,
            alternatives: Vec::new(),
        };
    };
    let confidence =
        if rule.cause == Cause::Undetermined { Confidence::Low } else { confidence(fit, observation) };
    let alternatives = match confidence {
        Confidence::High => Vec::new(),
        Confidence::Medium | Confidence::Low => others.iter().map(|(_, rule)| rule.cause).collect(),
    };
    Judgement { rule, confidence, alternatives }
}

fn confidence(fit: Fit, observation: &Observation) -> Confidence {
    // People edit these all the time, and a plan does not show whether anyone did.
    let may_be_an_edit = observation.stage == Stage::Drift
        && observation.lead().is_some_and(|leaf| matches!(leaf.path.attribute(), Some("tags" | "labels")));
    match fit {
        Fit::Proves if may_be_an_edit || rests_on_unrelated_placeholders(observation) => Confidence::Medium,
        Fit::Proves => Confidence::High,
        Fit::Suggests if may_be_an_edit => Confidence::Low,
        Fit::Suggests => Confidence::Medium,
        Fit::Possible => Confidence::Low,
    }
}

/// Returns whether the evidence is two hidden values, which may be related in a way that does not show.
fn rests_on_unrelated_placeholders(observation: &Observation) -> bool {
    if matches!(observation.context.upstream, Upstream::Changed { .. }) {
        return false;
    }
    let leaf = observation.lead().filter(|leaf| leaf.relation == Relation::Replaced);
    leaf.and_then(Leaf::scalars).is_some_and(|(planned, actual)| {
        let hidden = |text| placeholder::ranges(text).map(move |range| &text[range]);
        hidden(planned).zip(hidden(actual)).any(|(planned, actual)| planned != actual)
    })
}
