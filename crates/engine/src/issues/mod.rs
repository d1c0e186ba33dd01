//! Reads any issue, with or without an error: what its author wants, what it is about, and which others it resembles.

mod issue_type;
mod resource_type;
pub mod similar;
mod template;
mod terms;
mod versions;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::analysis::{Analysis, Regression};
use crate::model::enums::{IssueType, MissingInfo};
use crate::{Excerpt, pattern};
pub use issue_type::from_labels as type_from_labels;
pub use resource_type::ProviderTypes;
use template::Body;
pub use terms::{Term, Terms};

const MAX_ATTRIBUTES: usize = 6;
/// The words of prose from which an issue describes its bug well enough without a configuration.
const FULL_DESCRIPTION_WORDS: usize = 40;

pattern!(SNAKE_CASE = r"(?-u)\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b");

/// Returns the names in snake case that a text holds, which may be those of types or attributes.
pub fn snake_case_names(text: &str) -> impl Iterator<Item = &str> {
    SNAKE_CASE.find_iter(text).map(|name| name.as_str())
}

/// A redacted issue, with its diagnosis.
#[derive(Clone, Copy)]
pub struct IssueText<'t> {
    pub title: &'t str,
    pub body: &'t Excerpt,
    pub analysis: &'t Analysis,
    /// The type that the tracker's labels give it.
    pub labelled_type: Option<IssueType>,
}

/// What an issue says. A field is empty where that is unclear.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Reading {
    #[serde(rename = "type")]
    pub issue_type: Option<IssueType>,
    pub is_crash: bool,
    pub resource_type: Option<String>,
    pub attributes: Vec<String>,
    pub provider_version: Option<String>,
    pub regression: Option<Regression>,
    /// What a bug report lacks, without which nobody can start on it.
    pub missing: Vec<MissingInfo>,
}

impl IssueText<'_> {
    /// Returns what the issue says, and the terms by which it is compared with others.
    pub fn read(self, provider: &ProviderTypes) -> (Reading, Terms) {
        let body = Body::of(self.body);
        let provider_name = provider.name().or(self.analysis.subject.provider.as_deref());
        let provider_version = versions::of_provider(self, provider_name);
        let regression = versions::regression(self, provider_version.as_deref());
        let worked_before = regression.as_ref().is_some_and(|versions| versions.last_good.is_some());
        let issue_type = self.labelled_type.or_else(|| issue_type::guess(self, &body));
        let issue_type = issue_type.or(worked_before.then_some(IssueType::Bug));
        let resource_type = provider.most_likely(self, &body, issue_type);
        let is_bug = issue_type == Some(IssueType::Bug);
        let mut reading = Reading {
            issue_type,
            is_crash: is_bug && issue_type::is_about_a_crash(self),
            attributes: self.attributes(&body, provider, resource_type.as_deref()),
            resource_type,
            regression: regression.filter(|_| is_bug),
            provider_version,
            missing: Vec::new(),
        };
        if is_bug && provider.name().is_some() {
            reading.missing = self.missing(&body, &reading);
        }
        let terms = Terms::of(self, &body, &reading, provider);
        (reading, terms)
    }

    /// Returns the attributes that the error names, and then those of the title and the prose.
    fn attributes(
        self,
        body: &Body<'_>,
        provider: &ProviderTypes,
        resource_type: Option<&str>,
    ) -> Vec<String> {
        let Some(resource_type) = resource_type else { return Vec::new() };
        let of_errors =
            self.analysis.errors().take(1).flat_map(|finding| &finding.attributes).map(String::as_str);
        let written = [self.title, &body.prose].into_iter().flat_map(snake_case_names);
        let prefix =
            &resource_type.trim_start_matches("data.").split_inclusive('_').next().unwrap_or_default();
        let written = written.filter(|name| {
            !name.starts_with(prefix) && !resource_type.ends_with(name) && !provider.has_type_ending(name)
        });
        let mut names: Vec<String> = Vec::new();
        for name in of_errors.chain(written) {
            if names.len() < MAX_ATTRIBUTES && !names.iter().any(|earlier| earlier == name) {
                names.push(name.to_owned());
            }
        }
        names
    }

    /// Lists only what would hold a maintainer up, since a needless question costs the reporter a day.
    fn missing(self, body: &Body<'_>, reading: &Reading) -> Vec<MissingInfo> {
        let has_error = self.analysis.errors().any(|finding| finding.is_certain() || finding.error.is_some());
        let has_configuration = !self.body.configuration_blocks().is_empty();
        let is_described = body.prose.split_whitespace().count() >= FULL_DESCRIPTION_WORDS;
        let lacks_its_error =
            !has_error && !body.has_attachment && issue_type::speaks_of_an_error(self.title);
        if has_error || (has_configuration || is_described) && !lacks_its_error {
            return Vec::new();
        }
        let lacks = [
            (
                MissingInfo::ErrorOutput,
                lacks_its_error && !self.body.as_str().to_lowercase().contains("error:"),
            ),
            (MissingInfo::ProviderVersion, reading.provider_version.is_none()),
            (MissingInfo::Configuration, !has_configuration),
        ];
        lacks.into_iter().filter(|&(_, is_missing)| is_missing).map(|(item, _)| item).collect()
    }
}
