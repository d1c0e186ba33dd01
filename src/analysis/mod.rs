//! From redacted text to a diagnosis. No I/O, no clock: the same text gives the same result.
//!
//! A [`Reader`] turns each part into a [`Reading`]; [`conclude`] weighs any set of readings together.

mod address;
pub mod causes;
pub mod changelog;
mod consolidate;
mod correction;
mod culprit;
mod diff;
mod findings;
mod fingerprint;
mod missing;
mod model;
mod observation;
mod parse;
mod path;
mod reader;
mod subject;
mod summary;
mod tracker;
mod value;
mod verdict;
pub mod version;
mod vocabulary;
mod wording;
mod words;

pub use model::{Advice, Analysis, Evidence, Finding};
pub use reader::{Reader, Reading};
pub use verdict::{Verdict, VerdictFinding};
pub use version::Version;
pub use vocabulary::{Cause, Confidence, Kind, Missing, Owner};

/// Raised whenever the same text may give another result, so that stored reports can be redone.
pub const ANALYSER_VERSION: u32 = 2;
const MAX_FINDINGS: usize = 1000;

pub struct Conclusion {
    pub analysis: Analysis,
    pub verdict: Verdict,
}

/// The readings may be any of a report's parts. Nothing outside them has a say in the result.
pub fn conclude<'r>(readings: impl IntoIterator<Item = &'r Reading>) -> Conclusion {
    let Reading { observations, facts, redactions, .. } = Reading::merged(readings);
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
