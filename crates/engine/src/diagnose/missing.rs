//! What a maintainer would have to ask for: only what the findings' causes need.

use std::collections::BTreeSet;

use super::findings::Case;
use super::part_reader::Facts;
use crate::model::analysis::{Release, Subject};
use crate::model::enums::{ErrorKind, MissingInfo};
use crate::model::observation::Extent;

/// Fewer log lines than this are an excerpt, not a trace.
const TRACE_LINES: u64 = 100;

pub fn list(
    cases: &[Case],
    subject: &Subject,
    terraform: Option<&Release>,
    facts: &Facts,
) -> Vec<MissingInfo> {
    let mut missing = BTreeSet::new();
    for case in cases.iter().filter(|case| !case.is_noise) {
        let observation = &case.observation;
        match observation.extent {
            Extent::Mention | Extent::Headline => missing.extend([
                MissingInfo::ErrorOutput,
                MissingInfo::TerraformVersion,
                MissingInfo::ProviderVersion,
            ]),
            Extent::Cut => {
                missing.extend([MissingInfo::CompleteError].iter().chain(case.judgement.rule.needs))
            }
            // The run succeeded, and the feature is long gone.
            Extent::Whole if observation.kind == ErrorKind::ShadowGraph => {}
            Extent::Whole => missing.extend(case.judgement.rule.needs),
        }
    }
    if cases.is_empty() {
        missing.extend([
            MissingInfo::ErrorOutput,
            MissingInfo::TerraformVersion,
            MissingInfo::ProviderVersion,
        ]);
    }
    let concerns_core_alone = !cases.is_empty()
        && cases.iter().all(|case| {
            matches!(case.observation.kind, ErrorKind::Panic | ErrorKind::CoreError | ErrorKind::ShadowGraph)
                && case.observation.provider().is_none()
        });
    let is_there = |missing: &MissingInfo| match missing {
        MissingInfo::TerraformVersion => terraform.is_some_and(|release| release.version.is_some()),
        MissingInfo::ProviderVersion => subject.provider_version.is_some() || concerns_core_alone,
        MissingInfo::Configuration => !facts.configuration.resource_types.is_empty(),
        MissingInfo::Trace => facts.log_lines >= TRACE_LINES,
        MissingInfo::ErrorOutput | MissingInfo::CompleteError => false,
    };
    missing.into_iter().filter(|missing| !is_there(missing)).collect()
}
