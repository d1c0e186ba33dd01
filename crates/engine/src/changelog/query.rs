//! Matches a changelog's entries with a finding.

use super::{ANY_INCONSISTENCY, CRASH, DRIFT, Entry, INCONSISTENCY, names, phrases, scope_name};
use crate::issues::Reading;
use crate::model::analysis::Finding;
use crate::model::enums::{ErrorKind, IssueType, Owner};
use crate::model::version;

/// What a changelog's entry must say to be about one finding.
pub struct FixQuery {
    /// An entry must name one of these: the type, or a scope that the type ends with.
    pub resource_types: Vec<String>,
    /// An entry must have one of these words.
    pub words: Vec<String>,
    /// Entries with one of these words come first.
    symptoms: &'static [&'static str],
    /// The key of the provider's version in the report.
    reported_version: Option<i64>,
}

impl FixQuery {
    /// Returns `None` for a finding without a resource type, which no entry can be matched with.
    pub fn new(finding: &Finding) -> Option<Self> {
        // The resource that the error names is only the victim, so its provider's releases fix nothing.
        if finding.owner == Owner::UpstreamProvider
            && let Some(resource_type) = &finding.culprit_resource_type
        {
            let attribute =
                finding.culprit.iter().flat_map(|culprit| &culprit.attribute).flat_map(|name| names(name));
            return Self::about(
                resource_type,
                attribute.collect(),
                finding.culprit_provider_version.as_deref(),
            );
        }
        let version = finding.provider_version.as_deref();
        let query = Self::about(finding.resource_type.as_ref()?, telling_words(finding), version)?;
        Some(Self { symptoms: symptom_words(finding.kind), ..query })
    }

    /// Returns a query for an issue without an error. A bug needs its version, or any old entry would match.
    pub fn for_issue(issue: &Reading) -> Option<Self> {
        let version = issue.provider_version.as_deref();
        let can_be_matched = version.is_some() || issue.issue_type == Some(IssueType::Feature);
        Self::about(issue.resource_type.as_ref()?, issue.attributes.clone(), version)
            .filter(|_| can_be_matched)
    }

    fn about(resource_type: &str, words: Vec<String>, version: Option<&str>) -> Option<Self> {
        let resource_type = resource_type.trim_start_matches("data.");
        let provider = resource_type.split('_').next()?;
        let scopes =
            resource_type.match_indices('_').map(|(at, _)| scope_name(provider, &resource_type[at + 1..]));
        Some(Self {
            resource_types: scopes.chain([resource_type.to_owned()]).collect(),
            words,
            symptoms: &[],
            reported_version: version::key_of(version),
        })
    }

    /// Returns the entries of later releases that may fix the finding, the likeliest first.
    ///
    /// Bug fixes come first, above all those of its symptom. Then comes the release that is nearest to the
    /// reported one, or the newest if the report names none.
    pub fn matches<'e>(&self, entries: impl IntoIterator<Item = &'e Entry>) -> Vec<&'e Entry> {
        let is_about_finding = |entry: &&Entry| {
            entry.resource_types.iter().any(|name| self.resource_types.contains(name))
                && entry.words.iter().any(|word| self.words.contains(word))
                && entry.version.key() > self.reported_version.unwrap_or(0)
        };
        let mut matches: Vec<_> = entries.into_iter().filter(is_about_finding).collect();
        matches.sort_by_key(|entry| {
            let has_symptom = entry.words.iter().any(|word| self.symptoms.contains(&word.as_str()));
            let key = entry.version.key();
            let distance = if self.reported_version.is_some() { key } else { -key };
            (!entry.is_bug_fix, !has_symptom, distance)
        });
        matches
    }
}

fn telling_words(finding: &Finding) -> Vec<String> {
    let leaves = finding.differences.iter().filter_map(|difference| names(&difference.path).last());
    match finding.kind {
        ErrorKind::Panic => CRASH.iter().map(|&word| word.to_owned()).collect(),
        ErrorKind::ProviderError | ErrorKind::CoreError => {
            let codes = finding.error.iter().flat_map(|error| &error.code).flat_map(|code| names(code));
            codes.chain(finding.error.iter().flat_map(|error| phrases(&error.message))).collect()
        }
        kind => {
            let any = (symptom_words(kind) == INCONSISTENCY).then(|| ANY_INCONSISTENCY.to_owned());
            finding.attributes.iter().flat_map(|name| names(name)).chain(leaves).chain(any).collect()
        }
    }
}

fn symptom_words(kind: ErrorKind) -> &'static [&'static str] {
    match kind {
        ErrorKind::Panic | ErrorKind::ProviderError | ErrorKind::CoreError => &[],
        ErrorKind::UnexpectedDiff => DRIFT,
        ErrorKind::InconsistentFinalPlan
        | ErrorKind::DiffsDidntMatch
        | ErrorKind::InconsistentResult
        | ErrorKind::InvalidPlan
        | ErrorKind::InvalidResult
        | ErrorKind::ImpureFunction
        | ErrorKind::ShadowGraph
        | ErrorKind::ToleratedInconsistency => INCONSISTENCY,
    }
}
