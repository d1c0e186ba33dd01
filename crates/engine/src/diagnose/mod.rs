//! Weighs the observations of a report's parts together, and turns them into findings.
//!
//! `part_reader` collects each part's observations. [`conclude`] then lists the steps that follow.

mod consolidate;
mod context;
mod control_characters;
mod correction;
mod culprit;
pub(crate) mod facts;
mod findings;
mod fingerprint;
mod judge;
mod missing;
mod ordinary_error;
pub(crate) mod part_reader;
mod signals;
mod subject;
mod take_culprits;
mod tracker;
mod verdict;

use crate::model::analysis::Analysis;
use crate::model::verdict::Verdict;
use facts::PartFacts;

/// The number that is raised whenever the same text may give another result, so that stored reports are redone.
pub const ANALYSER_VERSION: u32 = 2;

const MAX_FINDINGS: usize = 1000;

/// An analysis, with the part of it that anyone may see.
pub struct Conclusion {
    pub analysis: Analysis,
    pub verdict: Verdict,
}

/// Diagnoses any set of a report's parts. Nothing outside them has a say in the result.
pub fn conclude<'p>(parts: impl IntoIterator<Item = &'p PartFacts>) -> Conclusion {
    let PartFacts { observations, facts, redactions } = PartFacts::merged(parts);
    let mut observations = consolidate::consolidate(observations);
    let stated_subject = subject::from_words(&facts);
    subject::name_resource_type(&mut observations, &stated_subject);
    context::add(&mut observations, &facts);
    culprit::trace_back(&mut observations, &facts);
    consolidate::drop_guesses(&mut observations);

    let has_error = observations.iter().any(|observation| observation.kind.is_error());
    let run_succeeded = facts.progress.has_succeeded && !has_error;
    let mut judged = findings::judge_all(observations, facts.has_trace(), run_succeeded);
    let findings_left_out = judged.len().saturating_sub(MAX_FINDINGS);
    judged.truncate(MAX_FINDINGS);
    let mut findings: Vec<_> = judged.iter().map(|judged| judged.to_finding(&facts)).collect();
    findings.iter_mut().for_each(control_characters::replace_in_finding);
    let subject = subject::led_by(findings.first(), stated_subject);
    let terraform = facts.versions.release();
    let missing = missing::list(&judged, &subject, terraform.as_ref(), &facts);

    let analysis = Analysis {
        terraform,
        subject,
        findings,
        findings_left_out,
        run_succeeded,
        missing,
        redactions,
        analyser_version: ANALYSER_VERSION,
    };
    Conclusion { verdict: verdict::from_analysis(&analysis, &judged), analysis }
}
