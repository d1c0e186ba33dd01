//! Finds the upstream resource, or the function, behind a value that changed between plan and apply.

mod in_configuration;
mod in_trace;
mod value_match;

use super::facts::Facts;
use crate::model::enums::ErrorKind;
use crate::model::observation::{Observation, Stage, Upstream};
use in_trace::Traced;

// Each error is compared with each warning, so both are capped.
const MAX_ERRORS: usize = 200;
const MAX_WARNINGS: usize = 5000;

/// Records for each changed plan where its value came from. A trace counts for more than the configuration.
pub fn trace_back(observations: &mut [Observation], facts: &Facts) {
    let warnings = positions(observations, MAX_WARNINGS, |observation| {
        observation.kind == ErrorKind::ToleratedInconsistency
            && observation.stage == Stage::Apply
            && observation.address.is_some()
    });
    let victims = positions(observations, MAX_ERRORS, |observation| {
        matches!(observation.kind, ErrorKind::InconsistentFinalPlan | ErrorKind::DiffsDidntMatch)
    });
    for victim in victims {
        match in_trace::find(&observations[victim], observations, &warnings, &facts.dependencies) {
            Traced::Culprit { upstream, warning } => {
                observations[warning].context.is_culprit = true;
                let evidence = observations[warning].evidence.clone();
                observations[victim].evidence.extend(evidence);
                observations[victim].context.upstream = upstream;
            }
            Traced::Cleared => {
                in_configuration::add_source(&mut observations[victim], &facts.configuration);
                observations[victim].context.upstream = Upstream::Cleared;
            }
            Traced::NotShown => in_configuration::add_source(&mut observations[victim], &facts.configuration),
        }
    }
}

fn positions(observations: &[Observation], limit: usize, test: fn(&Observation) -> bool) -> Vec<usize> {
    (0..observations.len()).filter(|&position| test(&observations[position])).take(limit).collect()
}
