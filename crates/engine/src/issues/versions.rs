//! Finds an issue's versions where the diagnosis has none, since it knows neither the title nor the tracker.

use super::IssueText;
use crate::model::analysis::Regression;
use crate::model::version::{Version, key_of};
use crate::parse::versions::Versions;
use crate::pattern;

pattern!(
    LAST_GOOD = r"(?i-u)\b(?:regress(?:ion|ed) from|work(?:ed|s) (?:in|on|with)|upgrad(?:e|ing) from) (?:provider |version )*v?([0-9]+\.[0-9]+(?:\.[0-9]+)?)"
);
pattern!(
    FIRST_BAD = r"(?i-u)\b(?:regress(?:ion|ed) (?:in|since|with)|broken? (?:in|by|since|with)|since|after (?:upgrad|updat)(?:e|ing) to) (?:provider |version )*v?([0-9]+\.[0-9]+(?:\.[0-9]+)?)"
);

pattern!(
    /// In a provider's own tracker, a version without a product is the provider's.
    IN_USE = r"(?i-u)\b(?:provider(?: plugin)?:?|I(?:'m| am) (?:on|using|running)(?: version)?) `?v?([0-9]+\.[0-9]+\.[0-9]+)"
);

pub(super) fn of_provider(issue: IssueText<'_>, provider: Option<&str>) -> Option<String> {
    let (subject, provider) = (&issue.analysis.subject, provider?);
    if subject.provider.as_deref() == Some(provider) && subject.provider_version.is_some() {
        return subject.provider_version.clone();
    }
    let mut versions = Versions::default();
    versions.read(issue.body.as_str());
    versions.read(issue.title);
    let in_prose = || Some(IN_USE.captures(issue.body.as_str())?[1].to_owned());
    versions.provider(provider).version.or_else(in_prose)
}

/// Returns the regression that the body or the title states. The version in use stands in for the first bad one.
pub(super) fn regression(issue: IssueText<'_>, in_use: Option<&str>) -> Option<Regression> {
    let stated = issue.analysis.subject.regression.as_ref();
    let in_title = |pattern: &regex::Regex| {
        let version = Version::parse(&pattern.captures(issue.title)?[1])?;
        Some(version.as_str().to_owned())
    };
    let last_good = stated.and_then(|stated| stated.last_good.clone()).or_else(|| in_title(&LAST_GOOD));
    let first_bad = stated.and_then(|stated| stated.first_bad.clone()).or_else(|| in_title(&FIRST_BAD));
    let is_later =
        |version: &&str| last_good.is_some() && key_of(Some(version)) > key_of(last_good.as_deref());
    let first_bad = first_bad.or(in_use.filter(is_later).map(str::to_owned));
    (last_good.is_some() || first_bad.is_some()).then_some(Regression { last_good, first_bad })
}
