//! Weighs the observations of a report's parts together, and turns them into findings.

pub(crate) mod consolidate;
pub(crate) mod correction;
pub(crate) mod culprit;
pub(crate) mod findings;
pub(crate) mod fingerprint;
pub(crate) mod missing;
pub mod part_reader;
pub(crate) mod subject;
pub(crate) mod summary;
pub(crate) mod tracker;
pub mod verdict;

use crate::{ANALYSER_VERSION, Analysis, Finding, PartFacts, Verdict, parse};

const MAX_FINDINGS: usize = 1000;

pub struct Conclusion {
    pub analysis: Analysis,
    pub verdict: Verdict,
}

/// The readings may be any of a report's parts. Nothing outside them has a say in the result.
pub fn conclude<'r>(readings: impl IntoIterator<Item = &'r PartFacts>) -> Conclusion {
    let PartFacts { observations, facts, redactions, .. } = PartFacts::merged(readings);
    let mut observations = consolidate::consolidate(observations);
    let subject = subject::of(&mut observations, &facts);
    culprit::trace_back(&mut observations, &facts);

    let mut cases = findings::judge(observations);
    let findings_left_out = cases.len().saturating_sub(MAX_FINDINGS);
    cases.truncate(MAX_FINDINGS);
    let findings: Vec<_> = cases.iter().map(|case| printable(findings::describe(case, &facts))).collect();
    let subject = subject::led_by(findings.first(), subject);
    let terraform = facts.versions.release();
    let missing = missing::list(&cases, &subject, terraform.as_ref(), &facts);

    let analysis = Analysis {
        terraform,
        subject,
        findings,
        findings_left_out,
        missing,
        redactions,
        analyser_version: ANALYSER_VERSION,
    };
    Conclusion { verdict: Verdict::of(&analysis, &cases), analysis }
}

/// Parsers decode escapes, and so may bring back control characters, which terminals obey and Postgres refuses.
fn printable(finding: Finding) -> Finding {
    parse::pattern!(ESCAPE = r"(?-u)\\(?:(u00[01][0-9a-f]|[bf])|(?u:.))");
    let json = serde_json::to_string(&finding).unwrap_or_default();
    if !["\\u00", "\\b", "\\f"].iter().any(|escape| json.contains(escape)) {
        return finding;
    }
    let replace = |escape: &regex::Captures<'_>| escape.get(1).map_or(&escape[0], |_| "\u{FFFD}").to_owned();
    serde_json::from_str(&ESCAPE.replace_all(&json, replace)).unwrap_or(finding)
}
